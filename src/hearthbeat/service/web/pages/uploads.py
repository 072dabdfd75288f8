"""Files that an administrator sends with a form."""

import shutil
from collections.abc import AsyncIterator, Iterator
from contextlib import contextmanager
from pathlib import Path, PurePosixPath
from tempfile import TemporaryDirectory
from typing import Annotated

from fastapi import Depends, Request
from starlette.datastructures import FormData, UploadFile

from hearthbeat.errors import InputError
from hearthbeat.service.running import Service
from hearthbeat.service.web.access import Administrator
from hearthbeat.wording import say

FILES_AT_ONCE = 50


async def _uploaded(request: Request, _: Administrator) -> AsyncIterator[FormData]:
    """Read only once the sender is known."""
    async with request.form(max_files=FILES_AT_ONCE) as form:
        yield form


Uploaded = Annotated[FormData, Depends(_uploaded)]


@contextmanager
def saved(service: Service, form: FormData) -> Iterator[list[Path]]:
    """Under their own names, which may say what they hold. Errors name them without our folder."""
    given = [own for own in form.getlist("files") if isinstance(own, UploadFile) and own.filename]
    if not given:
        raise InputError(say("setup.no_file"))
    with TemporaryDirectory(dir=service.store.folder) as folder:
        paths = []
        for upload in given:
            name = PurePosixPath(str(upload.filename).replace("\\", "/").replace("\0", "")).name
            paths.append(Path(folder, name.lstrip(".")[-60:] or "file"))
            if paths[-1].exists():
                raise InputError(say("setup.same_name", name=paths[-1].name))
            with paths[-1].open("wb") as file:
                shutil.copyfileobj(upload.file, file)
        try:
            yield paths
        except InputError as error:
            why = say("setup.not_utf8") if "--encoding" in str(error) else str(error)
            raise type(error)(why.replace(f"{folder}/", "")) from None
