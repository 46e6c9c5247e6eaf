"""Whatever is done to a store, a kept catalog gives the facts of a fresh one and loses none."""

import os
import random
import shutil
from contextlib import suppress
from pathlib import Path

import pytest

from catalog import SourceError
from tests.builders import WORDS, write_files
from tests.faults.inspection import contents
from tests.ingest.names.helpers import fresh, model, point, upload

SEEDS = range(int(os.environ.get("TOKCAT_TEST_WALKS", "6")))
STEPS = 25
LINKS = ("prod", "staging", "canary")


class World:
    """A store with a Hub cache in it, and another disk that links may lead to."""

    def __init__(self, root, seed):
        self.random, self.count = random.Random(seed), 0
        self.link_names = set()
        self.store, self.far = root / "store", root / "far"
        # An emptied disk is rightly taken for one that is unmounted.
        write_files(self.far, {"README.md": ""})
        # It takes two models that move together to show that a store has moved.
        model(self.store / "anchor")
        model(self.store / "second-anchor", 0)
        for _ in range(4):
            self.create()

    def actions(self):
        actions = [self.create, self.edit, self.edit, self.touch, self.delete, self.rename]
        actions += [self.copy, self.move_and_link, self.link, self.link, self.link, self.unlink]
        actions += [self.download, self.download, self.move_branch, self.delete_snapshot]
        return [*actions, self.move_store]

    def act(self):
        action = self.random.choice(self.actions())
        action()
        return action.__name__

    def new_place(self, *roots):
        self.count += 1
        folder = self.random.choice(roots or [self.store, self.far]) / self.random.choice("xy")
        folder.mkdir(exist_ok=True)
        return folder / f"m{self.count}"

    def some(self, pattern, *roots):
        found = [p for root in roots for p in sorted(root.glob(pattern)) if not p.is_symlink()]
        return self.random.sample(found, min(1, len(found)))

    def some_model(self):
        return self.some("[xy]/m*", self.store, self.far)

    def write(self, folder):
        pick = self.random.randrange
        model(folder, pick(4), words=[*WORDS, f"w{pick(2)}"], added=["<a>", "<b>"][: pick(3)])

    def create(self):
        self.write(self.new_place())

    def edit(self):
        for folder in self.some_model():
            self.write(folder)

    def touch(self):
        for folder in self.some_model():
            os.utime(folder / "tokenizer.json")

    def delete(self):
        for folder in self.some_model():
            shutil.rmtree(folder)
            write_files(folder.parent, {"README.md": ""})

    def rename(self):
        for folder in self.some_model():
            folder.rename(self.new_place())
            write_files(folder.parent, {"README.md": ""})

    def copy(self):
        for folder in self.some_model():
            shutil.copytree(folder, self.new_place())

    def move_and_link(self):
        for folder in self.some("[xy]/m*", self.store):
            self.point(folder, folder.rename(self.new_place()))

    def point(self, link, target):
        self.link_names |= {link.name, f"{link.parent.name}/{link.name}"}
        link.parent.mkdir(exist_ok=True)
        point(link, os.path.relpath(target, link.parent))

    def link(self):
        for folder in self.some_model():
            self.point(self.store / "deployed" / self.random.choice(LINKS), folder)

    def unlink(self):
        (self.store / "deployed" / self.random.choice(LINKS)).unlink(missing_ok=True)

    def download(self):
        self.write(self.store / f"models--org--m/snapshots/{self.random.getrandbits(160):040x}")
        self.move_branch()

    def move_branch(self):
        for folder in self.some("models--org--m/snapshots/*", self.store):
            ref = self.random.choice(["main", "main", "dev"])
            write_files(folder.parent.parent, {f"refs/{ref}": folder.name})

    def delete_snapshot(self):
        for folder in self.some("models--org--m/snapshots/*", self.store):
            shutil.rmtree(folder)

    def move_store(self):
        self.count += 1
        self.store = self.store.rename(self.store.with_name(f"store{self.count}"))


class SeveralSources(World):
    """Adds a second folder, a bucket, a link that is a source, and disks that come and go."""

    def __init__(self, root, seed, bucket):
        super().__init__(root, seed)
        self.root, self.bucket, self.unmounted = root, bucket, {}
        self.second, self.in_bucket = root / "second", root / "in-bucket"
        for source in self.second, self.in_bucket:
            model(source / f"anchor-{source.name}")
        self.release()
        upload(self.in_bucket, bucket)

    def sources(self):
        return [self.store, self.second, self.bucket, self.root / "live"]

    def actions(self):
        usual = [action for action in super().actions() if action != self.move_store]
        moves = [self.unmount, self.mount, self.change_source, self.change_source] * 2
        return [*usual, *moves, self.release, self.release, self.damage]

    def act(self):
        done = super().act()
        upload(self.in_bucket, self.bucket)
        return done

    def some_model(self):
        return self.some("[xy]/m*", self.store, self.far, self.second, self.in_bucket)

    def release(self):
        for folder in self.some("[xy]/m*", self.store, self.far):
            self.point(self.root / "live", folder)

    def damage(self):
        for folder in self.some_model():
            write_files(folder, {"tokenizer.json": "{"})

    def change_source(self):
        for folder in self.some_model():
            source = self.random.choice([self.store, self.second, self.in_bucket])
            (source / folder.parent.name).mkdir(exist_ok=True)
            place = source / folder.parent.name / folder.name
            folder.rename(self.new_place(source) if os.path.lexists(place) else place)

    def unmount(self):
        for folder in self.some("[xy]", self.store, self.second, self.in_bucket):
            if folder not in self.unmounted:
                self.count += 1
                self.unmounted[folder] = folder.rename(self.root / f"disk{self.count}")
                folder.mkdir()

    def mount(self):
        if self.unmounted:
            folder, disk = self.unmounted.popitem()
            shutil.rmtree(folder)
            disk.rename(folder)


class Witness:
    """Remembers all that each name has ever stood for."""

    def __init__(self, catalog):
        self.catalog, self.seen, self.by_position = catalog, set(), {}

    def content(self, name):
        details = self.catalog.show(name)
        return *facts(details), details.added_tokens and details.added_tokens[-1].token

    def lost(self, read_again=False):
        """What a name once gave, and now gives neither as it is nor as an earlier version."""
        names = self.catalog.sql("select name from models union select alias from aliases")
        kept = {(name, self.content(name)) for (name,) in list(names)}
        self.seen |= kept
        for event in (event for event in self.catalog.log() if event.previous):
            if read_again or event.position not in self.by_position:
                self.by_position[event.position] = self.content(event.previous)
            kept.add((event.model, self.by_position[event.position]))
        return self.seen - kept


def facts_by_path(catalog):
    return {
        views["models"][0][1]: {view: [row[1:] for row in rows] for view, rows in views.items()}
        for views in contents(catalog.path).values()
    }


def answers(catalog):
    path_of = {found.name: found.path for found in catalog.models()}
    stats = catalog.stats()
    return (
        {g.id: sorted(path_of[m.model] for m in g.models) for g in catalog.shared("pad").groups},
        sorted(sorted(map(path_of.get, family.models)) for family in catalog.families()),
        sorted((side.token, side.id, side.size) for side in catalog.conflicts()),
        sorted(map(tuple, catalog.sql("select * from vocabularies"))),
        (stats.models, stats.vocabularies, stats.added_tokens, stats.files),
    )


def facts(details):
    return details.pad_id, details.vocabulary, details.vocab_size


@pytest.mark.parametrize("seed", SEEDS)
def test_a_kept_catalog_gives_the_facts_of_a_fresh_one(catalog, tmp_path, seed):
    world, witness, done, before = World(tmp_path, seed), Witness(catalog), [], {}
    for _ in range(STEPS):
        is_pruned = world.random.random() < 0.7
        report = catalog.ingest(world.store, prune=is_pruned, jobs=1)
        new = fresh(tmp_path, world.store)
        kept, expected = facts_by_path(catalog), facts_by_path(new)
        assert {path: kept.get(path) for path in expected} == expected, done
        assert len(kept) - len(expected) == report.gone, done
        if is_pruned:
            assert answers(catalog) == answers(new), done

        for found in new.models("org/m*"):
            if "@" not in found.name or found.name.endswith("@dev"):
                assert catalog.show(found.name).path == found.path, done
        for link in (world.store / "deployed" / name for name in LINKS):
            name = f"deployed/{link.name}"
            if link.exists():
                assert Path(catalog.show(name).path) == link.resolve(), done
        for event in report.changes:
            if event.previous and event.model in before:
                assert facts(catalog.show(event.previous)) == before.pop(event.model), done

        assert not witness.lost(), done

        log = catalog.log()
        assert catalog.ingest(world.store, prune=is_pruned, jobs=1).changes == (), done
        assert catalog.log() == log
        before = {found.name: facts(found) for found in catalog.models()}
        done.append([world.act() for _ in range(world.random.randint(1, 2))])


@pytest.mark.parametrize("seed", SEEDS)
def test_no_ingest_loses_a_version(catalog, tmp_path, memory_bucket, seed):
    world, witness, done = SeveralSources(tmp_path, seed, memory_bucket), Witness(catalog), []
    for _ in range(STEPS):
        sources = world.random.sample(world.sources(), world.random.randint(1, 4))
        # The link may lead nowhere, and be the only source.
        with suppress(SourceError):
            catalog.ingest(*sources, prune=world.random.random() < 0.8, jobs=1)
        assert not catalog.path.exists() or not witness.lost(), done
        done.append([sources, *(world.act() for _ in range(world.random.randint(1, 2)))])

    sources = world.sources()[:3]
    catalog.ingest(*sources, prune=True, jobs=1)
    paths = {found.path for found in catalog.models()}
    assert {found.path for found in fresh(tmp_path, *sources).models()} <= paths, done

    # Whatever has become of the names, a model that is pruned and comes back has its own again.
    # Only a link's name may not, since the link may be gone.
    names = {
        found.path: found.name
        for found in catalog.models()
        if found.path.startswith(str(world.store)) and found.name not in world.link_names
    }
    disks = {disk: disk.rename(tmp_path / disk.name) for disk in list(world.store.glob("[xy]"))}
    catalog.ingest(*sources, prune=True, jobs=1)
    assert not witness.lost(), done
    for place, disk in disks.items():
        disk.rename(place)
    catalog.ingest(*sources, prune=True, jobs=1)
    assert {path: catalog.show(name).path for path, name in names.items()} == {
        path: path for path in names
    }, done
    assert not witness.lost(read_again=True), done
