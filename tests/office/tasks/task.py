"""A starting file, and a task on it."""

import io
from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

from PIL import Image

from tests.office import programs


@dataclass(frozen=True)
class Base:
    path: str
    build: Callable

    @cached_property
    def data(self):
        return self.build()

    def edited(self, *steps):
        """Load it, hand it to each step and save it, as an assistant's script does."""
        document = programs.load(self.path, self.data)
        for step in steps:
            step(document)
        return programs.save(document)


class Versions(NamedTuple):
    before: bytes
    clean: bytes
    faulty: bytes


@dataclass(frozen=True)
class Task:
    name: str
    base: Base
    request: str
    edit: Callable
    fault: Callable  # applied after `edit`

    @cached_property
    def versions(self):
        edited = self.base.edited
        return Versions(self.base.data, edited(self.edit), edited(self.edit, self.fault))


def base(path):
    return lambda build: Base(path, build)


def steps(*parts):
    def edit(document):
        for part in parts:
            part(document)

    return edit


def picture(colour):
    stream = io.BytesIO()
    Image.new("RGB", (120, 40), colour).save(stream, "PNG")
    stream.seek(0)
    return stream
