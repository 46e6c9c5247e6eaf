"""Hashes every file under a folder. Unlike some builds of sha256sum, it uses SHA instructions."""

import hashlib
import json
import os
import sys


def main(root: str) -> None:
    digests = {}
    for folder, _, names in os.walk(root):
        for name in names:
            with open(path := os.path.join(folder, name), "rb") as file:
                digests[path] = hashlib.file_digest(file, "sha256").hexdigest()
    json.dump(digests, sys.stdout)


if __name__ == "__main__":
    main(sys.argv[1])
