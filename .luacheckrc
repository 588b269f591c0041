-- Run through scripts/lint-lua, which first makes the libraries' top-level locals global.
std = 'lua51'
read_globals = { 'KEYS', 'ARGV', 'redis', 'cjson', 'struct' }
not_globals = { 'io', 'os', 'require', 'package', 'debug', 'print', 'dofile', 'loadfile' }
max_line_length = 120

files['**/lua/lib'] = { allow_defined_top = true }
