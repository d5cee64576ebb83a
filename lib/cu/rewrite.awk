# Turns preprocessed CUDA C++ into C++ for the shim. Every line keeps its number.

# Literals are set aside first, so that nothing inside them is taken for code.
function hide_literals(line,    done) {
    done = ""
    while (match(line, /"([^"\\]|\\.)*"|'([^'\\]|\\[^']+|\\')'/)) {
        literals[++literal_count] = substr(line, RSTART, RLENGTH)
        done = done substr(line, 1, RSTART - 1) "\001"
        line = substr(line, RSTART + RLENGTH)
    }
    return done line
}

function print_with_literals(code,    pieces, count, i) {
    count = split(code, pieces, "\001")
    for (i = 1; i <= count; i++)
        printf "%s%s", pieces[i], (i < count ? literals[i] : "")
    literal_count = 0
}

# Where the kernel's name, with its scope and template arguments, begins at the end of `code`.
function start_of_kernel(code,    at, depth, letter) {
    for (at = length(code); at > 0 && substr(code, at, 1) ~ /[ \t\n]/; at--)
        continue
    for (depth = 0; at > 0; at--) {
        letter = substr(code, at, 1)
        if (letter == ")" && depth == 0 && substr(code, at + 1, 1) ~ /[A-Za-z_:]/)
            break
        if (letter ~ /[])>]/)
            depth++
        else if (letter ~ /[[(<]/ && depth > 0)
            depth--
        else if (depth == 0 && letter !~ /[A-Za-z0-9_]/ &&
                 !(letter == ":" && substr(code, at - 1, 3) ~ /::/))
            break
    }
    return at + 1
}

# Where the first >>> outside parentheses ends, or 0. It leaves its start in `closing`.
function end_of_settings(code,    at, depth, letter) {
    for (at = 1; at <= length(code); at++) {
        letter = substr(code, at, 1)
        depth += (letter == "(") - (letter == ")")
        if (depth == 0 && letter == ">" && substr(code, at) ~ /^>> ?>([ \t\n]|#[^\n]*\n)*\(/) {
            closing = at
            return at + (substr(code, at + 2, 1) == " " ? 4 : 3)
        }
    }
    return 0
}

function rewrite_launches(code,    done, before, after, start, end, kernel, name) {
    done = ""
    while (match(code, /<< ?</)) {
        before = substr(code, 1, RSTART - 1)
        after = substr(code, RSTART + RLENGTH)
        if (before ~ /operator[ \t]*$/ || !(end = end_of_settings(after))) {
            done = done substr(code, 1, length(code) - length(after))
            code = after
            continue
        }
        start = start_of_kernel(before)
        name = kernel = substr(before, start)
        gsub(/[ \t\n\001]/, "", name)
        done = done substr(before, 1, start - 1) "vxg_shim_launch(\"the kernel " name "\", " \
               "[&](auto... vxg_arguments) { " kernel "(vxg_arguments...); }, " \
               substr(after, 1, closing - 1) ")"
        code = substr(after, end)
        # NULL must stay a pointer on its way through the lambda.
        gsub(/__null/, "nullptr", code)
    }
    return done code
}

function rewrite_declarations(code,    declaration, pointer, rest) {
    while (match(code, /(extern[ \t]+(volatile[ \t]+)?__shared__|__shared__[ \t]+extern)[^;]*;/)) {
        declaration = substr(code, RSTART, RLENGTH - 1)
        rest = " = vxg_sim_dynamic_shared();" substr(code, RSTART + RLENGTH)
        code = substr(code, 1, RSTART - 1)
        sub(/extern/, "static", declaration)
        sub(/__shared__/, "", declaration)
        pointer = declaration ~ /\][ \t]*\[/ ? "(*const &)" : "*const &"
        sub(/[A-Za-z_][A-Za-z0-9_]*[ \t]*\[[ \t]*\]/, pointer, declaration)
        sub(/[ \t]*\[[ \t]*\]/, "", declaration)
        code = code declaration rest
    }
    # C++ wants alignas first.
    while (match(code, /(static[ \t]+)?__(shared|constant)__[ \t]+alignas[ \t]*\(/)) {
        rest = substr(code, RSTART + RLENGTH)
        code = substr(code, 1, RSTART - 1) "alignas("
        sub(/^([^()]|\([^()]*\))*\)/, "& static", rest)
        code = code rest
    }
    gsub(/static[ \t]+__(shared|constant)__|__(shared|constant)__[ \t]+static/, "static", code)
    gsub(/__(shared|constant)__/, "static", code)
    return code
}

function flush() {
    if (pending ~ /<< ?</)
        pending = rewrite_launches(pending)
    if (pending ~ /__(shared|constant)__/)
        pending = rewrite_declarations(pending)
    print_with_literals(pending)
    pending = ""
}

# Lines are gathered up to the end of a statement, since a launch may span several.
{
    line = hide_literals($0)
    pending = pending line "\n"
    if (line ~ /[;}][ \t]*$/)
        flush()
}

END {
    flush()
}
