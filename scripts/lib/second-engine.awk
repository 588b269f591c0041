# Reads the integration tests' --list, and prints a --skip for each test that only repeats another on a second engine.

BEGIN {
  # The tests of any other module run on both engines.
  modules = "^(backups|database|linking|offline_searches|saves)::"
  # These differ by engine, or between them run the statements of most tables.
  both = "^linking::crashes::|is_not_whole|is_one_moment|moves_a_game|every_table_and_column|a_newer_schema"
  both = both "|an_empty_redis_gets_everything_back|the_account_gets_all|a_value_comes_back|literal_prefix"
  # These run on PostgreSQL alone: races, of which SQLite's one writer has few, and one test of each other table.
  postgres = "_race_|_racing_|no_write_to_the_guest|at_once|two_devices|clashes_are_reported|come_back|pruned"
  postgres = postgres "|the_first_start_copies|can_be_queried|the_backend_lists|an_erased_user_stays|an_erasure_leaves"
  postgres = postgres "|hidden_scores"
  # The rest run on SQLite alone.
}

sub(/::postgres: test$/, "") && $0 ~ modules && $0 !~ both {
  print "--skip=" $0 ($0 ~ postgres ? "::sqlite" : "::postgres")
}
