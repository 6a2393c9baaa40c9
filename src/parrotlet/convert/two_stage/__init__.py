"""Two-stage voices: any acoustic model, with any vocoder whose audio settings agree."""
