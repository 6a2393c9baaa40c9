"""The sizes that the fast voice's model and its engine share."""

RATE = 24_000
HOP_SAMPLES = 300
FRAMES_PER_STEP = 2
"""Durations count steps."""
TRAINED_FFT_SAMPLES = 4 * HOP_SAMPLES
"""A frame's source is two hops long, and its filter may ring in what the FFT has to spare on either side."""
FFT_SIZES = (3 * HOP_SAMPLES, TRAINED_FFT_SAMPLES)
"""Those that a voice may ask for."""
HIGHEST_HARMONIC_HZ = 11_800
MEL_BANDS = 80
MEL_FLOOR, MEL_MEAN, MEL_SCALE = 2e-5, -6.0, 2.5
"""The models' mel is (ln(max(magnitude, floor)) - mean) / scale."""
WEIGHTS_PART = "weights.safetensors"
