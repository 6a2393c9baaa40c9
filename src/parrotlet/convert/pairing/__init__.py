"""Voices of two halves: any acoustic model, with any vocoder whose audio settings agree."""
