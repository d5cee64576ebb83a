/* The same kernel text must give the same answers on sim and on a card. */
#include "device/fixture.h"

#include "core/text.h"

#include <stdlib.h>

/* With NVRTC at hand, what sim accepts is also compiled for a card that has __reduce_add_sync. */
static void open_for_both_dialects(void)
{
    if (have_nvrtc())
        setenv("VOXGRAFT_SIM_NVRTC", "sm_80", 1);
    open_gpu();
}

/* Every thread evaluates every claim, and a false one is named. */
static void check_claims(const char *preamble, const char *const *claims, int count,
                         device_launch shape)
{
    text source = {0};
    text_printf(&source,
                "%s\n__global__ void kernel(int *held) {\n"
                "const int t = threadIdx.x, lane = t %% 32; const unsigned all = ~0u;\n",
                preamble);
    for (int i = 0; i < count; i++)
        text_printf(&source, "atomicAdd(&held[%d], bool(%s));\n", i, claims[i]);
    text_add(&source, "}");
    int held[64];
    ck_assert_int_le(count, COUNT(held));
    open_for_both_dialects();
    run_kernel(text_string(&source), shape, held, sizeof held);
    for (int i = 0; i < count; i++)
        ck_assert_msg(held[i] == (int)(shape.blocks[0] * shape.threads[0]),
                      "held in %d threads: %s", held[i], claims[i]);
    close_gpu();
    text_free(&source);
}

START_TEST(numbers_every_thread_once)
{
    int seen[2 * 3 * 4 * 5 * 3 * 2];
    open_for_both_dialects();
    run_kernel(
        SOURCE(extern "C" __global__ void __launch_bounds__(64, 2) kernel(int *__restrict__ out) {
            dim3 size = blockDim;
            uint3 at = threadIdx;
            int block = blockIdx.x + gridDim.x * (blockIdx.y + gridDim.y * blockIdx.z);
            int number = at.x + size.x * (at.y + size.y * (at.z + size.z * block));
            out[number] += number + gridDim.z;
        }),
        (device_launch){.blocks = {2, 3, 4}, .threads = {5, 3, 2}}, seen, sizeof seen);
    for (int i = 0; i < COUNT(seen); i++)
        ck_assert_int_eq(seen[i], i + 4);
    close_gpu();
}
END_TEST

START_TEST(shares_memory_across_barriers)
{
    static const char *const claims[] = {
        "mirror_static<int>(t) == 1023 - t",
        "mirror_static<double>(t) == 1023 - t",
        "mirror_dynamic<short>(t) == 1023 - t",
        "mirror_dynamic<double>(t) == 1023 - t",
        "mirror_extern(t) == 1023 - t",
        "(size_t)outer % 16 == 0",
        "__syncthreads_count(t % 4 == 0) == 256",
        "__syncthreads_or(t == 700) && !__syncthreads_or(0)",
        "__syncthreads_and(1) && !__syncthreads_and(t != 3)",
        "weights[t % 3] == t % 3 + 1 && zeroed == 0",
    };
    device_launch shape = ROW(3, 1024);
    shape.shared_bytes = 50 << 10; /* above what a card gives unasked */
    check_claims("__constant__ float weights[3] = {1, 2, 3};\n"
                 "__device__ int zeroed;\n"
                 "extern __shared__ __align__(16) char outer[];\n"
                 "template <class T> __device__ __forceinline__ T mirror(T *slots, int t) {\n"
                 "    __syncthreads();\n"
                 "    slots[t] = t;\n"
                 "    __syncthreads();\n"
                 "    return slots[1023 - t];\n"
                 "}\n"
                 "template <class T> T mirror_static(int t) {\n"
                 "    __shared__ alignas(16) T slots[1024];\n"
                 "    return (size_t)slots % 16 ? -1 : mirror(slots, t);\n"
                 "}\n"
                 "template <class T> T mirror_dynamic(int t) {\n"
                 "    VXG_DYNAMIC_SHARED(T, slots);\n"
                 "    return mirror(slots, t);\n"
                 "}\n"
                 "float mirror_extern(int t) {\n"
                 "    extern __shared__ float rows[][1024];\n"
                 "    return mirror(rows[10], t);\n"
                 "}\n",
                 claims, COUNT(claims), shape);
}
END_TEST

START_TEST(threads_that_returned_do_not_hold_up_the_rest)
{
    int out[100];
    open_for_both_dialects();
    run_kernel(SOURCE(__global__ void kernel(int *out) {
                   static __shared__ int slots[100];
                   int t = threadIdx.x;
                   slots[t] = t;
                   if (t % 2)
                       return;
                   __syncthreads();
                   out[t] = slots[98 - t] + 1000 * __popc(__ballot_sync(~0u, 1));
               }),
               ROW(1, 100), out, sizeof out);
    for (int t = 0; t < 100; t += 2)
        ck_assert_int_eq(out[t], 98 - t + (t < 96 ? 16000 : 2000));
    close_gpu();
}
END_TEST

START_TEST(warps_exchange_values)
{
    static const char *const claims[] = {
        "__shfl_sync(all, t, 5) == t - lane + 5",
        "__shfl_sync(all, t + 0.5, 9, 8) == t / 8 * 8 + 1.5",
        "__shfl_up_sync(all, t, 3) == (lane < 3 ? t : t - 3)",
        "__shfl_up_sync(all, (short)-t, 1, 4) == (t % 4 ? 1 - t : -t)",
        "__shfl_down_sync(all, float(t), 2, 16) == (t % 16 < 14 ? t + 2 : t)",
        "__shfl_xor_sync(all, (long long)t << 33, 17) == (long long)(t ^ 17) << 33",
        "__shfl_xor_sync(all, t, 16, 16) == (lane < 16 ? t : t - 16)",
        "__shfl_xor_sync(lane < 16 ? 0xffff : 0xffff0000, t, 1) == (t ^ 1)",
        "__ballot_sync(all, lane % 4 == 1) == 0x22222222",
        "__any_sync(all, t == 40) == (t / 32 == 1)",
        "__all_sync(all, t != 40) == (t / 32 != 1)",
        "__match_any_sync(all, t / 8) == 0xffu << lane / 8 * 8",
        "__reduce_add_sync(all, lane - 20) == 496 - 640",
        "__reduce_min_sync(all, lane - 20) == -20",
        "__reduce_max_sync(all, unsigned(lane - 20)) == ~0u",
        "__reduce_or_sync(all, 1u << lane / 2) == 0xffff",
        "__reduce_and_sync(all, lane | 64u) == 64",
        "__reduce_xor_sync(all, 3u << lane) == 1",
        "(__syncwarp(), __activemask() == all)",
        "lane >= 5 || __activemask() >> lane & 1",
    };
    check_claims("", claims, COUNT(claims), ROW(2, 96));
}
END_TEST

START_TEST(has_cudas_functions)
{
    static const char *const claims[] = {
        "isinf(INFINITY) && isnan(NAN) && !isfinite(-INFINITY) && signbit(-0.0) && isinf(limit)",
        "sizeof(sqrt(2.f)) == 4 && sizeof(sqrt(2.)) == 8 && sizeof(fma(1.f, 1.f, 1.f)) == 4",
        "alignof(float4) == 16 && alignof(uchar4) == 4 && alignof(short2) == 4",
        "sizeof(float3) == 12 && alignof(double2) == 16 && make_int3(1, 2, 3).z == 3",
        "min(-1, 2) == -1 && min(-1, 2u) == 2 && max(1ll << 40, 3ll) == 1ll << 40",
        "fminf(live(NAN), 2) == 2 && max(3.0, live(NAN)) == 3 && abs(-2.5f) == 2.5f",
        "live(1 + 0x1p-12f) * live(1 + 0x1p-12f) - 1 == 0x1p-11f",
        "fmaf(live(1 + 0x1p-12f), live(1 + 0x1p-12f), -1) == 0x1p-11f + 0x1p-24f",
        "fabsf(rsqrtf(4) - 0.5f) < 1e-6f && fabsf(__fdividef(1, 4) - 0.25f) < 1e-6f",
        "fabsf(__expf(live(1.f)) - 2.7182818f) < 1e-5f && fabs(pow(live(2.), 10) - 1024) < 1e-9",
        "sinpif(1) == 0 && cospi(1.0) == -1 && __saturatef(7) == 1 && ldexpf(1, 3) == 8",
        "__fadd_rn(1, 2) == 3 && __dmul_rn(2, 3) == 6 && __fsqrt_rn(9) == 3",
        "__float2int_rn(2.5f) == 2 && __float2int_rz(-2.7f) == -2 && __float2int_rd(-2.1f) == -3",
        "__float2int_rn(live(3e9f)) == 2147483647 && __float2uint_ru(live(-4.f)) == 0",
        "__float2int_rz(live(NAN)) == 0 && __double2ull_rz(live(1e30)) == ~0ull",
        "__double2float_rd(0.1) < 0.1 && __double2float_ru(0.1) > 0.1",
        "__float_as_int(1) == 0x3f800000 && __hiloint2double(0x40000000, 0) == 2",
        "__popc(0xf0f) == 8 && __clz(0) == 32 && __clzll(1) == 63 && __ffs(8) == 4",
        "__brev(0x12345678) == 0x1e6a2c48 && __brevll(2) == 1ull << 62",
        "__byte_perm(0x33221100, 0x77665544, 0x7150) == 0x77115500",
        "__funnelshift_l(0x80000000, 1, 33) == 3 && __funnelshift_rc(1, 7, 40) == 7",
        "__umulhi(1u << 31, 6) == 3 && __mulhi(-1, 1) == -1 && __umul64hi(~0ull, 4) == 3",
        "__mul24(-3, 5) == -15 && __sad(-2, 3, 1) == 6",
        "__vminu2(0xffff0001, 0x00020003) == 0x00020001",
        "__vmins2(0xffff0001, 0x00020003) == 0xffff0001",
        "__vmaxu4(0x80017f00, 0x01020304) == 0x80027f04",
        "__vmaxs4(0x80017f00, 0x01020304) == 0x01027f04",
        "__vcmpeq4(0x11223344, 0x11003300) == 0xff00ff00",
        "(__stcs(&cell, 5), __ldcg(&cell) == 5 && __ldcs(&cell) == 5)",
        "atomicMax(&cell, 9) == 5 && atomicCAS(&cell, 8, 1) == 9 && atomicSub(&cell, 2) == 9",
        "atomicCAS(&cell, 7, 3) == 7 && atomicOr(&cell, 4) == 3 && atomicExch(&cell, 0) == 7",
        "atomicInc(&ring, 1) == 0 && atomicInc(&ring, 1) == 1 && atomicDec(&ring, 4) == 0",
    };
    check_claims("__device__ int cell;\n"
                 "__device__ unsigned ring;\n"
                 "constexpr float limit = INFINITY;\n"
                 "template <class T> T live(T value) { volatile T kept = value; return kept; }",
                 claims, COUNT(claims), ROW(1, 1));
}
END_TEST

TESTS(dialect)
{
    ADD_ON("sim cuda", numbers_every_thread_once, 1);
    ADD_ON("sim cuda", shares_memory_across_barriers, 1);
    ADD_ON("sim cuda", threads_that_returned_do_not_hold_up_the_rest, 1);
    ADD_ON("sim cuda", warps_exchange_values, 1);
    ADD_ON("sim cuda", has_cudas_functions, 1);
}
