#include "core/text.h"
#include "support/runner.h"
#include "text/words.h"

/* Each word is followed by a bar. */
static void assert_words(const char *source, const char *expected)
{
    word_list words = {0};
    assert_ok(words_split(&words, source));
    text joined = {0};
    for (int i = 0; i < words.list.count; i++)
        text_printf(&joined, "%s|", words.list.items[i].text);
    ck_assert_str_eq(text_string(&joined), expected);
    text_free(&joined);
    words_free(&words);
}

static const char *const like_a_shell[][2] = {
    {"", ""},
    {"  a   bc\n d ", "a|bc|d|"},
    {"'a b' \"c d\" e\\ f", "a b|c d|e f|"},
    {"path='a b'\"c\".mha", "path=a bc.mha|"},
    {"'' \"\" a", "||a|"},
    {"\"it's\" 'a \"b\"' it\\'s", "it's|a \"b\"|it's|"},
    {"'a\\b' \"a\\b\" \"a\\\\b\" \"a\\\"b\"", "a\\b|a\\b|a\\b|a\"b|"},
    {"a # it's a comment\nb #", "a|b|"},
    {"a#b '#c' \\#d", "a#b|#c|#d|"},
    {"a \\\n b\\\nc \"d\\\ne\" \\", "a|bc|de|"},
    {"$HOME ~ * `ls` $(ls)", "$HOME|~|*|`ls`|$(ls)|"},
    {u8"sch\u00e4del.mha '\u00a0'", u8"sch\u00e4del.mha|\u00a0|"},
};

START_TEST(splits_like_a_shell)
{
    assert_words(like_a_shell[_i][0], like_a_shell[_i][1]);
}
END_TEST

static const char *const untidy[] = {
    "# note\nread a.mha \\\n! cast f32\n",
    "# note\r\nread a.mha \\\r\n! cast f32\r\n",
    "# note\rread a.mha \\\r! cast f32\r",
    u8"\ufeff# note\nread a.mha ! cast f32",
    u8"\ufeffread\u00a0a.mha\u2003!\u3000cast\u202ff32\u200b",
    "\tread\ta.mha \\ \t\r\n\f!\vcast f32  \n\n",
    u8"# note\u2028read a.mha\n\ufeff! cast f32",
};

START_TEST(untidy_text_gives_the_same_words)
{
    assert_words(untidy[_i], "read|a.mha|!|cast|f32|");
}
END_TEST

START_TEST(an_open_quote_is_located)
{
    word_list words = {0};
    assert_fails(words_split(&words, u8"a\r\n\r\n\u00e4 b='c\nd"), VXG_ERROR_ARGUMENT,
                 "line 3, column 5: this ' is never closed");
    words_free(&words);
    assert_fails(words_split(&words, u8"\ufeff\"a\\"), VXG_ERROR_ARGUMENT, "line 1, column 1");
    words_free(&words);
}
END_TEST

TESTS(words)
{
    ADD_LOOP(splits_like_a_shell, COUNT(like_a_shell));
    ADD_LOOP(untidy_text_gives_the_same_words, COUNT(untidy));
    ADD(an_open_quote_is_located);
}
