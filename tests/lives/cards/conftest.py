import io
import json

from PIL import Image

from lives.models import Life
from tests.lives.test_importing import take

PAGE = "/settings/lives/@keeper/"


def card(*entries, book=None, **fields):
    data = {"name": "Keeper", "description": "{{char}} keeps the light.", **fields}
    if entries:
        data["character_book"] = {"entries": list(entries), **(book or {})}
    return {"spec": "chara_card_v3", "spec_version": "3.0", "data": data}


def entry(keys, content, **fields):
    return {"keys": keys.split(), "content": content, **fields}


def add(*entries, **fields):
    outcome = take("card.json", json.dumps(card(*entries, **fields)))
    assert outcome.state == "imported", outcome
    return Life.objects.get(pk=outcome.detail)


def picture(size=(40, 60), kind="PNG", mode="RGB"):
    file = io.BytesIO()
    Image.new(mode, size).save(file, kind)
    return file.getvalue()
