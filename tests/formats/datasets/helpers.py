import json

from catalog.formats.datasets import open_rows
from catalog.sources.datasets import found_shards


def user(text):
    return {"role": "user", "content": text}


def assistant(text):
    return {"role": "assistant", "content": text}


def lines(rows):
    return "".join(json.dumps(row, ensure_ascii=False) + "\n" for row in rows)


def write(path, content):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(content if isinstance(content, bytes) else content.encode())
    return path


def read(*sources, field=None):
    rows = []
    with found_shards(sources) as shards:
        for shard in shards:
            with open_rows(shard, field) as opened:
                rows += opened
    return rows


def samples(*sources, field=None):
    """Each row's samples, or its problem."""
    return [row.problem or row.samples for row in read(*sources, field=field)]


def texts(*sources, field=None):
    """Each row's text, or its problem."""
    return [row.problem or row.samples[0].text for row in read(*sources, field=field)]
