#include "support/images.h"

/* Without Nettle, the filter must say so. */
static void assert_digest(vxg_filter *filter, const char *wanted)
{
    vxg_status status = vxg_update(filter);
    if (status == VXG_OK)
        ck_assert_str_eq(vxg_object_data(vxg_output_object(filter, "hash"), &vxg_text_type),
                         wanted);
    else
        assert_fails(status, VXG_ERROR_UNSUPPORTED, "nettle-dev");
}

START_TEST(gives_the_digests_of_abc)
{
    vxg_image *in = IMAGE(VXG_U8, "3", 'a', 'b', 'c');
    assert_digest(BUILD("hash", in), "a9993e364706816aba3e25717850c26c9cd0d89d");
    assert_digest(BUILD("hash md5", in), "900150983cd24fb0d6963f7d28e17f72");
}
END_TEST

TESTS(hash)
{
    ADD(gives_the_digests_of_abc);
}
