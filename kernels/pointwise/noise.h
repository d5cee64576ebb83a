/* Noise for the host and the kernels alike. Each sample draws from a stream of its own, which
 * follows from the seed and from its place in the whole image, and from nothing else. */
typedef struct noise {
    uint64_t seed;
    double mean, standard_deviation; /* of Gaussian noise */
    double scale;                    /* of shot noise */
    /* The piece is made of runs of consecutive samples. Axis 0 counts samples, not voxels. */
    int64_t first, run, size[4], stride[4];
} noise;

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

VXG_INLINE uint64_t stream_of(const noise *self, int64_t sample)
{
    int64_t place = self->first;
    if (sample < self->run) {
        place += sample;
    } else {
        for (int axis = 0; axis < 4; axis++) {
            place += sample % self->size[axis] * self->stride[axis];
            sample /= self->size[axis];
        }
    }
    uint64_t seed = self->seed, start = next_bits(&seed) + (uint64_t)place;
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
    return x * sqrt(-2 * log(square) / square);
}

/* By Stirling's series, arranged so that no large terms cancel. For a mean of 10 or more. */
VXG_INLINE double log_poisson_probability(double count, double mean)
{
    if (count == 0)
        return -mean;
    const double inverse = 1 / count, square = inverse * inverse;
    return count * log1p((mean - count) * inverse) + (count - mean) -
           0.5 * log(6.283185307179586 * count) -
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
        if (count >= 0 &&
            log(v * hat / (a / (margin * margin) + b)) <= log_poisson_probability(count, mean))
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

VXG_INLINE double with_gaussian_noise(const noise *self, int64_t sample, double value)
{
    uint64_t stream = stream_of(self, sample);
    return value + self->mean + self->standard_deviation * next_normal(&stream);
}

VXG_INLINE double with_shot_noise(const noise *self, int64_t sample, double value)
{
    uint64_t stream = stream_of(self, sample);
    const double mean = value * self->scale;
    /* Beyond this mean, the noise is lost in round-off. A NaN passes here too. */
    if (!(mean < 1e32))
        return value;
    if (mean <= 0)
        return 0;
    return (mean < 10 ? poisson_by_inversion(&stream, mean) : poisson_by_rejection(&stream, mean)) /
           self->scale;
}
