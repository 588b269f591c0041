# Copies Lua files to the folder `out`, with an empty body for each function that an earlier file had word for word.
# Line numbers stay as they are.

FNR == 1 { close(file); file = out "/" FILENAME }

/^(local )?function .*\)$/ { signature = $0; body = ""; next }
signature && $0 != "end" { body = body $0 "\n"; next }
signature {
  if (seen[signature, body]++) {
    gsub(/[^\n]+/, "", body)
    $0 = "end ---@diagnostic disable-line: missing-return"
  }
  printf "%s\n%s", signature, body >file
  signature = ""
}
{ print >file }
