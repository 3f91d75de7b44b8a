"""The two architectures, behind what the trainer and the decoder need of either."""

from collections.abc import Sequence

import torch

from polyagent.agent.decoding import CachedStream, Stream
from polyagent.agent.encoder_decoder import EncoderDecoder, RereadingStream
from polyagent.agent.layout.vocabulary import Tokens
from polyagent.agent.recipe import Architecture, Recipe
from polyagent.agent.transformer import Transformer

Model = Transformer | EncoderDecoder


def new_model(recipe: Recipe, seed: int = 0) -> Model:
    if recipe.model.architecture is Architecture.PREFIX_LM:
        return Transformer(recipe.model, recipe.vocabulary, torch.Generator().manual_seed(seed))
    with torch.random.fork_rng(devices=[]):  # torch's layers draw from the global generator
        torch.default_generator.manual_seed(seed)
        return EncoderDecoder(recipe.model, recipe.vocabulary)


def open_stream(model: Model, sources: Sequence[Tokens], beam: int) -> Stream:
    if isinstance(model, Transformer):
        return CachedStream(model, sources, beam)
    return RereadingStream(model, sources, beam)


def device_of(model: Model) -> torch.device:
    return next(model.parameters()).device
