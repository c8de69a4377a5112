"""Reading a zip file within the stated limits. Nothing is unpacked to disk."""

import io
import zipfile
import zlib

from django.utils.translation import gettext as _

from dsh_web.core import limits
from dsh_web.core.documents import Unreadable
from dsh_web.core.errors import TooLarge

DAMAGED = (zipfile.BadZipFile, zlib.error, EOFError, OSError, ValueError, RuntimeError)
MEMBER_RECORD = b"PK\x01\x02"


def _too_large() -> TooLarge:
    message = _("An archive is limited to %(files)s files, and to %(size)d MB when it is unpacked.")
    return TooLarge(message % {"files": f"{limits.ARCHIVE_FILES:,}", "size": limits.UNPACKED_BYTES // 2**20})


class Archive:
    def __init__(self, data: bytes) -> None:
        # Listing them takes seconds. The margin is for folders, and for the records of archives inside.
        if data.count(MEMBER_RECORD) > 4 * limits.ARCHIVE_FILES:
            raise _too_large()
        try:
            self.zip = zipfile.ZipFile(io.BytesIO(data))
        except DAMAGED:
            raise Unreadable(_("It is not a zip file, or it is damaged.")) from None
        files = [member for member in self.zip.infolist() if not member.is_dir()]
        if len(files) > limits.ARCHIVE_FILES or sum(member.file_size for member in files) > limits.UNPACKED_BYTES:
            raise _too_large()
        self.names = [member.filename for member in files]

    def size_of(self, name: str) -> int:
        return self.zip.getinfo(name).file_size

    def read(self, name: str) -> bytes:
        member = self.zip.getinfo(name)
        if member.file_size > limits.UPLOAD_BYTES:
            raise TooLarge(_("It is larger than the limit of %(limit)d MB.") % {"limit": limits.UPLOAD_BYTES // 2**20})
        try:
            if member.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):  # others unpack with no bound
                raise ValueError(member.compress_type)
            with self.zip.open(member) as file:
                return file.read(member.file_size + 1)
        except DAMAGED:
            raise Unreadable(_("It is damaged, has a password, or is packed in an unusual way.")) from None
