"""A small vocoder of your own, trained on your recordings. In this folder, run:

parrotlet train corpus/ -o mine.voice --model own_model:MyRecipe
"""

import numpy as np
import torch
from torch import nn

from parrotlet.training import Model, Recipe, Stage, mel_of, spectral_losses, write_vocoder

HOP, CROP_FRAMES, BATCH = 300, 32, 8


class MyVocoder(Model):
    def __init__(self, width: int = 128):
        super().__init__()
        self.layers = nn.Sequential(nn.Conv1d(80, width, 7, padding=3))
        for factor in (10, 6, 5):  # their product is the hop
            self.layers.extend([nn.LeakyReLU(0.1), nn.ConvTranspose1d(width, width // 2, 3 * factor, factor, factor)])
            width //= 2
        self.layers.extend([nn.LeakyReLU(0.1), nn.Conv1d(width, 1, 7, padding=3), nn.Tanh()])

    def forward(self, mel):  # (batch, frames, 80) to (batch, frames * HOP)
        return self.layers(mel.transpose(1, 2))[:, 0]


class MyStage(Stage):
    def __init__(self, model, dataset):
        super().__init__()
        self.model, self.dataset = model, dataset

    def optimizers(self):
        return [torch.optim.Adam(self.parameters(), 2e-3)]

    def batch(self, step):  # a function of the step alone, so that a run can resume
        return np.random.default_rng(step).choice(self.dataset.training, BATCH).tolist()

    def forward(self, items, progress):
        mel, audio = (torch.stack(each).to(self.device) for each in zip(*map(self.crop, items), strict=True))
        return {"loss": spectral_losses(self.model(mel).float(), audio)["spectral"]}

    def validate(self, log, progress):
        return float(self(self.dataset.held_out, progress)["loss"])

    def crop(self, item):
        example = self.dataset[item]
        length = len(example["mel"])
        frames = (torch.randint(length, ()) + torch.arange(CROP_FRAMES)) % length
        return example["mel"][frames], example["audio"][frames].flatten()


class MyRecipe(Recipe):
    def example(self, clip):
        return {"mel": mel_of(clip.samples), "audio": clip.samples.reshape(-1, HOP)}

    def stages(self, dataset):
        self.model = MyVocoder()
        return [MyStage(self.model, dataset)]

    def write(self, path, dataset, credits):
        write_vocoder(path, self.model, self.request, credits, context_frames=5)
