/* A digest of the samples as they lie in memory. The grid plays no part. */
#include "family.h"

#if HAVE_NETTLE
#include <nettle/md5.h>
#include <nettle/nettle-meta.h>
#include <nettle/sha1.h>
#include <nettle/version.h>
#include <stdio.h>

static vxg_status generate_data(vxg_job *job)
{
    enum { BYTES_AT_ONCE = 1 << 16 };
    const vxg_view *in = vxg_job_input(job, 0, VXG_ANY_TYPE);
    if (!in)
        return vxg_job_status(job);
    const struct nettle_hash *function =
        vxg_job_integer(job, "hash_function") ? &nettle_md5 : &nettle_sha1;
    union {
        struct md5_ctx md5;
        struct sha1_ctx sha1;
    } state;
    function->init(&state);
    int64_t bytes = in->samples * (int64_t)vxg_type_size(in->type);
    for (int64_t done = 0; done < bytes; done += BYTES_AT_ONCE) {
        function->update(&state, (size_t)smaller(BYTES_AT_ONCE, bytes - done),
                         (const uint8_t *)in->read + done);
        if (vxg_job_progress(job, (double)done / (double)bytes) != VXG_OK)
            return vxg_job_status(job);
    }
    uint8_t digest[SHA1_DIGEST_SIZE];
    char text[2 * sizeof digest + 1];
#if NETTLE_VERSION_MAJOR < 4
    function->digest(&state, function->digest_size, digest);
#else
    function->digest(&state, digest);
#endif
    for (size_t i = 0; i < function->digest_size; i++)
        snprintf(text + 2 * i, 3, "%02x", digest[i]);
    return vxg_job_give(job, "hash", vxg_text_new(text));
}
#else
static vxg_status generate_data(vxg_job *job)
{
    (void)job;
    return vxg_fail(VXG_ERROR_UNSUPPORTED,
                    "this build has no digests: install nettle-dev, and build again");
}
#endif

const vxg_filter_type hash_filter = {
    .struct_size = sizeof(vxg_filter_type),
    .name = "hash",
    .help = "Gives a digest of the samples, as hexadecimal text. It runs on the host.",
    .inputs = 1,
    .flags = VXG_VECTORS,
    .parameters = PARAMETERS({"hash_function", VXG_CHOICE, 0, "sha1", "sha1|md5",
                              .help = "Neither guards against a forger."}),
    .objects = (const vxg_object_output[]){{"hash", &vxg_text_type}, {0}},
    .generate_data = generate_data,
};
