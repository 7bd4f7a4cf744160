# Writes the nth C++ block of each PAGE.md to PAGE-n.inc. A compiler's errors then name the Markdown's lines.
FNR == 1 {
    page = FILENAME
    sub(/.*\//, "", page)
    count = 0
}
/^```/ && target {
    close(target)
    target = ""
}
target { print >target }
/^```cpp/ {
    target = substr(page, 1, length(page) - 3) "-" ++count ".inc"
    print "#line " FNR + 1 " \"" page "\"" >target
}
