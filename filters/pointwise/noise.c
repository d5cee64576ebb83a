/* Seeded noise. Each sample draws from a stream of its own, which follows from the seed and from
 * its place in the whole image, and from nothing else. As in ITK, an integer result is rounded to
 * nearest and saturates. */
#include "pixel_values.h"

#include <voxgraft/body.h>

/* clang-format off */
VXG_SHARED_SOURCE(random_numbers,
/* Loops that reject are never vector code, and for one value the C library beats SLEEF. Brackets
 * around a name call that library. */
VXG_INLINE double logarithm(double x)
{
    return (log2)(x) * 0.6931471805599453;
}

/* SplitMix64: Steele, Lea and Flood, "Fast splittable pseudorandom number generators", 2014. */
VXG_INLINE uint64_t next_bits(uint64_t *stream)
{
    uint64_t bits = *stream += 0x9e3779b97f4a7c15ULL;
    bits = (bits ^ (bits >> 30)) * 0xbf58476d1ce4e5b9ULL;
    bits = (bits ^ (bits >> 27)) * 0x94d049bb133111ebULL;
    return bits ^ (bits >> 31);
}

/* Strictly between 0 and 1. */
VXG_INLINE double next_uniform(uint64_t *stream)
{
    return ((double)(int64_t)(next_bits(stream) >> 12) + 0.5) * (1.0 / 4503599627370496.0);
}

VXG_INLINE uint64_t stream_of(uint64_t seed, int64_t place)
{
    uint64_t start = next_bits(&seed) + (uint64_t)place;
    return next_bits(&start);
}

/* Marsaglia's polar method. With 32 bits for each coordinate, the tails reach beyond 9 sigma. */
VXG_INLINE double next_normal(uint64_t *stream)
{
    double x = 0, square = 1;
    while (square >= 1) {
        const uint64_t bits = next_bits(stream);
        const double y = ((double)(uint32_t)bits + 0.5) * (1.0 / 2147483648.0) - 1;
        x = ((double)(uint32_t)(bits >> 32) + 0.5) * (1.0 / 2147483648.0) - 1;
        square = x * x + y * y;
    }
    return x * sqrt(-2 * logarithm(square) / square);
}

/* Whether a count is at least so probable. By Stirling's series, arranged so that no large terms
 * cancel. For a mean of 10 or more. */
VXG_INLINE bool is_as_probable(double count, double mean, double probability)
{
    if (count == 0)
        return logarithm(probability) <= -mean;
    const double inverse = 1 / count, square = inverse * inverse;
    return logarithm(probability * sqrt(6.283185307179586 * count)) <=
           count * (log1p)((mean - count) * inverse) + (count - mean) -
               inverse * (1.0 / 12 - square * (1.0 / 360 - square / 1260));
}

/* Hoermann, "The transformed rejection method for generating Poisson random variables", 1993. */
VXG_INLINE double poisson_by_rejection(uint64_t *stream, double mean)
{
    const double b = 0.931 + 2.53 * sqrt(mean), a = -0.059 + 0.02483 * b;
    const double squeeze = 0.9277 - 3.6224 / (b - 2), hat = 1.1239 + 1.1328 / (b - 3.4);
    for (;;) {
        const double u = next_uniform(stream) - 0.5, v = next_uniform(stream);
        const double margin = 0.5 - fabs(u), count = floor((2 * a / margin + b) * u + mean + 0.43);
        if (margin >= 0.07 && v <= squeeze)
            return count;
        if (count >= 0 && is_as_probable(count, mean, v * hat / (a / (margin * margin) + b)))
            return count;
    }
}

VXG_INLINE double poisson_by_inversion(uint64_t *stream, double mean)
{
    double left = next_uniform(stream), probability = exp(-mean);
    int count = 0;
    while (left > probability && probability > 0) {
        left -= probability;
        probability *= mean / ++count;
    }
    return count;
}

/* Marsaglia and Tsang, "A simple method for generating gamma variables", 2000. The mean is 1. */
VXG_INLINE double next_gamma(uint64_t *stream, double variance)
{
    const double d = 1 / variance + (variance > 1 ? 2.0 / 3 : -1.0 / 3), c = 1 / sqrt(9 * d);
    for (;;) {
        const double x = next_normal(stream), root = 1 + c * x, v = root * root * root;
        const double u = next_uniform(stream), square = x * x;
        if (v > 0 && (u < 1 - 0.0331 * square * square ||
                      logarithm(u) < square / 2 + d * (1 - v + logarithm(v))))
            return d * variance * v * (variance > 1 ? pow(next_uniform(stream), variance) : 1);
    }
});
/* clang-format on */

VXG_BODY(add_gaussian_noise, (int64_t seed, double mean, double standard_deviation, bool rounds), {
    uint64_t stream = stream_of(
        seed, INDEX(0) + SIZE(0) * (INDEX(1) + SIZE(1) * (INDEX(2) + SIZE(2) * INDEX(3))));
    const double noisy = IN(0) + mean + standard_deviation * next_normal(&stream);
    OUT(0, rounds ? floor(noisy + 0.5) : noisy);
});

VXG_BODY(add_shot_noise, (int64_t seed, double scale, bool rounds), {
    uint64_t stream = stream_of(
        seed, INDEX(0) + SIZE(0) * (INDEX(1) + SIZE(1) * (INDEX(2) + SIZE(2) * INDEX(3))));
    const double mean = IN(0) * scale;
    /* Beyond the first bound, the noise is lost in round-off. A NaN passes there too. */
    const double noisy = !(mean < 1e32) ? IN(0)
                         : mean <= 0    ? 0
                         : mean < 10    ? poisson_by_inversion(&stream, mean) / scale
                                        : poisson_by_rejection(&stream, mean) / scale;
    OUT(0, rounds ? floor(noisy + 0.5) : noisy);
});

VXG_BODY(add_speckles, (int64_t seed, double standard_deviation, bool rounds), {
    uint64_t stream = stream_of(
        seed, INDEX(0) + SIZE(0) * (INDEX(1) + SIZE(1) * (INDEX(2) + SIZE(2) * INDEX(3))));
    const double variance = standard_deviation * standard_deviation;
    /* Below that bound, the noise is lost in round-off. */
    const double noisy = variance < 1e-32 ? IN(0) : IN(0) * next_gamma(&stream, variance);
    OUT(0, rounds ? floor(noisy + 0.5) : noisy);
});

/* 1 for salt and -1 for pepper. An expression applies these, and so keeps all bits of the rest. */
VXG_BODY(draw_grains, (int64_t seed, int64_t bound), {
    const uint64_t bits = stream_of(
        seed, INDEX(0) + SIZE(0) * (INDEX(1) + SIZE(1) * (INDEX(2) + SIZE(2) * INDEX(3))));
    OUT(0, (int64_t)(bits >> 2) < bound ? (int)(bits & 2) - 1 : 0);
});

#define NOISE(body)                                                                                \
    VXG_TRAVERSAL(body, .source = random_numbers, .real = VXG_F64, .components = VXG_EACH_COMPONENT)

#define SEED                                                                                       \
    {                                                                                              \
        "seed", VXG_INTEGER, 0, "0", "[0, inf)",                                                   \
            .help = "Each seed gives its own noise, every time."                                   \
    }

static vxg_status choose_rounding(vxg_job *job)
{
    return vxg_job_set_value(job, "rounds", vxg_type_is_integer(vxg_job_input_info(job, 0)->type));
}

static vxg_status check_mean(vxg_job *job)
{
    choose_rounding(job);
    return check_for_both_parts(job, "mean");
}

const vxg_filter_type additive_gaussian_noise_filter = {
    .struct_size = sizeof(vxg_filter_type),
    .name = "additive_gaussian_noise",
    .help = "Adds Gaussian noise.",
    .inputs = 1,
    .outputs = 1,
    .flags = VXG_VECTORS,
    .parameters = PARAMETERS(
        {"standard_deviation", VXG_REAL, 0, "1", "[0, inf)", .help = "That of the noise."},
        {"mean", VXG_REAL, 0, "0", "(-inf, inf)", .help = "That of the noise."}, SEED),
    .generate_output_information = check_mean,
    .traversal = NOISE(&add_gaussian_noise),
    .example = "standard_deviation=5 seed=1",
    .tolerance = 1e-7,
};

const vxg_filter_type shot_noise_filter = {
    .struct_size = sizeof(vxg_filter_type),
    .name = "shot_noise",
    .help = "Replaces each value by a Poisson count with that mean. Negative values give 0.",
    .inputs = 1,
    .outputs = 1,
    .flags = VXG_VECTORS | VXG_REFUSES_COMPLEX,
    .parameters = PARAMETERS({"scale", VXG_REAL, 0, "1", "(0, inf)",
                              .help = "Counts to a unit of the image; more give less noise."},
                             SEED),
    .generate_output_information = choose_rounding,
    .traversal = NOISE(&add_shot_noise),
    .example = "scale=0.5 seed=1",
};

const vxg_filter_type speckle_noise_filter = {
    .struct_size = sizeof(vxg_filter_type),
    .name = "speckle_noise",
    .help = "Multiplies by noise that has a gamma distribution and a mean of 1.",
    .inputs = 1,
    .outputs = 1,
    .flags = VXG_VECTORS | VXG_REFUSES_COMPLEX,
    .parameters = PARAMETERS(
        {"standard_deviation", VXG_REAL, 0, "1", "[0, 1e150]", .help = "That of the factor."},
        SEED),
    .generate_output_information = choose_rounding,
    .traversal = NOISE(&add_speckles),
    .example = "standard_deviation=0.4 seed=1",
    .tolerance = 1e-7,
};

static const vxg_filter_type strew_grains = {
    .struct_size = sizeof(vxg_filter_type),
    .name = "strew_grains",
    .help = "Gives the type's highest value where in1 is positive, and its lowest where negative.",
    .inputs = 2,
    .outputs = 1,
    .flags = VXG_VECTORS | VXG_MIXED_TYPES,
    .expression = "b == 0 ? a : b > 0 ? pixel_highest : pixel_lowest",
};

static vxg_status build_salt_and_pepper(vxg_job *job)
{
    vxg_filter *source = vxg_job_source(job, 0);
    vxg_filter *grains =
        vxg_job_add_body(job,
                         VXG_TRAVERSAL(&draw_grains, .source = random_numbers, .real = VXG_F32,
                                       .output_type = VXG_I8, .components = VXG_EACH_COMPONENT),
                         source);
    vxg_set_real(grains, "bound", floor(vxg_job_real(job, "probability") * 0x1p62));
    vxg_filter *noisy = vxg_add_type(vxg_job_pipeline(job), &strew_grains, source);
    vxg_connect(noisy, 1, grains, 0);
    return vxg_graft(job, 0, noisy, 0);
}

const vxg_filter_type salt_and_pepper_noise_filter = {
    .struct_size = sizeof(vxg_filter_type),
    .name = "salt_and_pepper_noise",
    .help = "Sets random samples to the type's highest or lowest value.",
    .inputs = 1,
    .outputs = 1,
    .flags = VXG_VECTORS | VXG_REFUSES_COMPLEX,
    .parameters = PARAMETERS(
        {"probability", VXG_REAL, 0, "0.01", "[0, 1]", .help = "That a sample is replaced."}, SEED),
    .generate_pipeline = build_salt_and_pepper,
    .example = "probability=0.2 seed=1",
};
