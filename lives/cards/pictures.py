"""Avatars. A picture is drawn anew, so nothing but its pixels is ever stored or served."""

import base64
import hashlib
import io
import struct
import warnings

from django.utils.translation import gettext as _

from dsh_web.core import limits
from dsh_web.core.documents import Unreadable
from dsh_web.core.errors import TooLarge
from lives.cards import png
from lives.cards.models import Avatar
from lives.models import Life

FORMATS = ("PNG", "JPEG", "WEBP", "GIF")
LARGEST = (768, 768)
#: What Pillow raises for a file that it cannot read.
DAMAGED = (SyntaxError, ValueError, OSError, EOFError, struct.error)


def shrink(data: bytes) -> bytes:
    """As WebP. An oversized picture is refused by its header, before any pixel is decoded."""
    from PIL import Image, ImageOps

    if data.startswith(png.SIGNATURE):
        data = png.without_text(data)
    file = io.BytesIO()
    try:
        with warnings.catch_warnings(action="ignore", category=Image.DecompressionBombWarning):
            source = Image.open(io.BytesIO(data), formats=FORMATS)
        if source.width * source.height > limits.PICTURE_PIXELS:
            raise Image.DecompressionBombError
        source.thumbnail(LARGEST)
        picture = ImageOps.exif_transpose(source).convert("RGBA")
        picture.info.clear()
        picture.save(file, "WEBP", quality=88, method=2)
    except Image.DecompressionBombError:
        message = _("A picture is limited to %(limit)d million pixels.")
        raise TooLarge(message % {"limit": limits.PICTURE_PIXELS // 10**6}) from None
    except DAMAGED:
        raise Unreadable(_("It is not a PNG, JPEG, WebP or GIF picture, or it is damaged.")) from None
    return file.getvalue()


def set_avatar(life: Life, picture: bytes) -> None:
    """`picture` comes from `shrink`."""
    digest = hashlib.sha256(picture).hexdigest()[:16]
    Avatar(life_id=life.pk, picture=base64.b64encode(picture).decode(), digest=digest).save()


def avatar_of(life: Life) -> bytes:
    """Empty if it has none."""
    return base64.b64decode(Avatar.objects.filter(life=life).values_list("picture", flat=True).first() or "")
