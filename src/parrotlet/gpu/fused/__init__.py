"""Triton kernels, each of which does the work of many of PyTorch's, and the layers that are made of them.

Even in a CUDA graph each kernel has a fixed cost, and a step of a decoder has hundreds. These say some of the models'
mathematics a second time, so tests hold them to the models.
"""
