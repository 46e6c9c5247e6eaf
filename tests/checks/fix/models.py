"""Models with faults that can be fixed, and what a folder holds."""

from catalog.sources.skipping import ORIGINALS_FOLDER
from tests.builders import write_files, write_model

CONFIG = {"model_type": "llama", "vocab_size": 9, "bos_token_id": 1, "eos_token_id": 2}


def write_faulty(folder):
    """Two files have a pad id of -1."""
    write_model(folder, config={**CONFIG, "pad_token_id": -1})
    return write_files(folder, {"generation_config.json": {"pad_token_id": -1, "eos_token_id": 2}})


def files_in(folder):
    paths = (path for path in folder.rglob("*") if path.is_file())
    return {
        str(path.relative_to(folder)): path.read_bytes()
        for path in paths
        if {ORIGINALS_FOLDER, ".git"}.isdisjoint(path.parts)
    }


def originals_in(folder):
    return {path.stem: path.read_bytes() for path in folder.glob(f"{ORIGINALS_FOLDER}/2*/*.orig")}
