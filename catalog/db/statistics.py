"""Fixed statistics for SQLite's query planner.

Those that ANALYZE gathers from a small catalog make it scan billions of rows once the catalog has
grown. These describe a catalog of 100,000 models, and give good plans at every size.
"""

from sqlalchemy import Connection

# Table, index, then the number of rows and how many share each prefix of the index.
_STATISTICS = {
    ("model", "sqlite_autoindex_model_1", "100000 1"),
    ("model", "sqlite_autoindex_model_2", "100000 1"),
    ("model", "ix_model_name_token_set_id", "100000 1 1"),
    ("model", "ix_model_token_set_id_name", "100000 10 1"),
    ("model", "ix_model_role_set_id_name_stale", "100000 10 1 1"),
    ("model", "ix_model_vocabulary_name", "100000 500 1"),
    ("model", "ix_model_pad_id_name", "100000 1000 1"),
    ("model", "ix_model_eos_id_name", "100000 1000 1"),
    ("model", "ix_model_recipes_id", "100000 500"),
    ("model", "ix_model_stamp", "100000 1"),
    ("model", "ix_model_way", "1000 1"),
    ("model_file", "ix_model_file_problem", "1000 1"),
    ("newcomer", None, "100"),
    ("event", "ix_event_model_ended", "300000 3 1"),
    ("token_set", None, "10000"),
    ("token_list", None, "20000"),
    ("token_set_list", "token_set_list", "40000 4 1"),
    ("token_set_list", "ix_token_set_list_list_id_set_id_source", "40000 2 1 1"),
    ("token_entry", "token_entry", "10000000 500 1 1"),
    ("token_entry", "ix_token_entry_list_id_token", "10000000 500 1"),
    ("token_entry", "ix_token_entry_added_token", "500000 10 5 5"),
    ("token_entry", "ix_token_entry_added_id", "500000 50 5 5"),
    ("role_entry", "role_entry", "200000 20 2 1"),
    ("role_entry", "ix_role_entry_role_id_token_status", "200000 10000 100 50 50"),
    ("role_entry", "ix_role_entry_token", "200000 100"),
    ("role_entry", "ix_role_entry_id", "200000 100"),
    ("vocabulary", None, "200"),
}


def restore_statistics(connection: Connection) -> None:
    run = connection.exec_driver_sql
    if not run("select 1 from sqlite_master where name = 'sqlite_stat1'").scalar():
        run("analyze sqlite_master")
    if set(map(tuple, run("select tbl, idx, stat from sqlite_stat1"))) != _STATISTICS:
        run("delete from sqlite_stat1")
        run("insert into sqlite_stat1 values (?, ?, ?)", sorted(_STATISTICS, key=str))
