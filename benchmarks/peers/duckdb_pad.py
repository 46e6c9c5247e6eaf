"""Groups models by pad id with DuckDB, reading only the two keys that it needs of one file each."""

import json
import sys

_QUERY = """
with pads as (
    select
        parse_dirpath(filename) as folder,
        [e.key for e in map_entries(added_tokens_decoder) if e.value.content = pad_token][1] as id
    from read_json(
        $files,
        filename = true,
        format = 'unstructured',
        columns = {
            pad_token: 'varchar', added_tokens_decoder: 'map(bigint, struct(content varchar))'
        }
    )
)
select id, list(folder) from pads where id is not null group by id having count(*) > 1
"""


def main(root: str) -> None:
    import duckdb

    connection = duckdb.connect(config={"autoinstall_known_extensions": False})
    connection.execute("set enable_progress_bar = false")
    groups = connection.execute(_QUERY, {"files": f"{root}/*/*/tokenizer_config.json"})
    sys.stdout.write(json.dumps(groups.fetchall()))


if __name__ == "__main__":
    main(sys.argv[1])
