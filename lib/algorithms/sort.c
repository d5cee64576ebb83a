/* kernels/common/sort.h has the method. A stable sort has one result, however the keys are shared
 * out among threads and blocks. */
#include "algorithms/common.h"

#include "kernels/common/sort.cu.h"
#include "kernels/common/sort.h"

enum { MOST_BLOCKS = 1024, MOST_TASKS = 64, LEAST_IN_A_TASK = 1 << 15, MOST_PASSES = 8 };

/* ---- On the host ---- */

typedef struct host_sorting {
    sorting all;
    size_t key_size, value_size; /* the latter is 0 without values */
    int64_t count, share;
    int pass, copy;
    uint64_t changes; /* the bits in which any two keys differ */
    bool descends;    /* somewhere */
} host_sorting;

static int64_t end_of_share(const host_sorting *self, int64_t task)
{
    return min_i64((task + 1) * self->share, self->count);
}

INLINED void survey_sized(size_t size, host_sorting *self, int64_t first, int64_t end)
{
    const key_order order = self->all.order;
    const void *keys = self->all.keys[IN_SOURCE];
    uint64_t changes = 0, descents = 0;
#pragma omp simd reduction(| : changes, descents)
    for (int64_t i = first; i < end; i++) {
        uint64_t before = sorting_key(&order, get_word(keys, size, i - 1));
        uint64_t own = sorting_key(&order, get_word(keys, size, i));
        changes |= before ^ own;
        descents |= own < before;
    }
    __atomic_fetch_or(&self->changes, changes, __ATOMIC_RELAXED);
    if (descents)
        __atomic_store_n(&self->descends, true, __ATOMIC_RELAXED);
}

VXG_VECTORIZED static void survey(void *data, int64_t task, void *scratch)
{
    (void)scratch;
    host_sorting *self = data;
    WITH_SIZE(survey_sized, self->key_size, self, max_i64(task * self->share, 1),
              end_of_share(self, task));
}

/* Digits are worked out ahead, in vector code. */
INLINED void find_digits(size_t size, const host_sorting *self, int64_t first, int count,
                         uint8_t *digits)
{
    const key_order order = self->all.order;
    const void *keys = self->all.keys[self->copy];
    const int pass = self->pass;
#pragma omp simd
    for (int i = 0; i < count; i++)
        digits[i] = (uint8_t)digit_of(&order, get_word(keys, size, first + i), pass);
}

VXG_VECTORIZED static void count_digits(void *data, int64_t task, void *scratch)
{
    (void)scratch;
    const host_sorting *self = data;
    uint8_t digits[SORT_TILE];
    int64_t counts[DIGITS] = {0}, end = end_of_share(self, task);
    for (int64_t first = task * self->share; first < end; first += SORT_TILE) {
        int count = (int)min_i64(end - first, SORT_TILE);
        WITH_SIZE(find_digits, self->key_size, self, first, count, digits);
        for (int i = 0; i < count; i++)
            counts[digits[i]]++;
    }
    memcpy(self->all.places + task * DIGITS, counts, sizeof counts);
}

INLINED void scatter(size_t size, void *to, const int64_t *places, const void *from, int64_t first,
                     int count)
{
    for (int i = 0; i < count; i++)
        put_word(to, size, places[i],
                 from ? get_word(from, size, first + i) : (uint64_t)(first + i));
}

VXG_VECTORIZED static void move_digits(void *data, int64_t task, void *scratch)
{
    const host_sorting *self = data;
    const sorting *all = &self->all;
    uint8_t digits[SORT_TILE];
    int64_t next[DIGITS], *places = scratch, end = end_of_share(self, task);
    memcpy(next, all->places + task * DIGITS, sizeof next);
    int from = self->copy, to = next_copy(from);
    for (int64_t first = task * self->share; first < end; first += SORT_TILE) {
        int count = (int)min_i64(end - first, SORT_TILE);
        WITH_SIZE(find_digits, self->key_size, self, first, count, digits);
        for (int i = 0; i < count; i++)
            places[i] = next[digits[i]]++;
        WITH_SIZE(scatter, self->key_size, all->keys[to], places, all->keys[from], first, count);
        if (self->value_size)
            WITH_SIZE(scatter, self->value_size, all->values[to], places, all->values[from], first,
                      count);
    }
}

static void copy_share(void *const *copies, size_t size, int from, int64_t first, int64_t end)
{
    for (int64_t i = first; size && !copies[from] && i < end; i++)
        put_word(copies[IN_RESULT], size, i, (uint64_t)i);
    if (copies[from] && copies[from] != copies[IN_RESULT])
        memcpy((char *)copies[IN_RESULT] + (size_t)first * size,
               (const char *)copies[from] + (size_t)first * size, (size_t)(end - first) * size);
}

static void copy_to_result(void *data, int64_t task, void *scratch)
{
    (void)scratch;
    const host_sorting *self = data;
    int64_t first = task * self->share, end = end_of_share(self, task);
    copy_share(self->all.keys, self->key_size, self->copy, first, end);
    copy_share(self->all.values, self->value_size, self->copy, first, end);
}

static void place_digits(int64_t *counts, int64_t tasks)
{
    int64_t place = 0;
    for (int digit = 0; digit < DIGITS; digit++)
        for (int64_t task = 0; task < tasks; task++) {
            int64_t count = counts[task * DIGITS + digit];
            counts[task * DIGITS + digit] = place;
            place += count;
        }
}

static vxg_status sort_on_host(vxg_job *job, stage whole, host_sorting *self)
{
    const vxg_view *places = vxg_job_scratch(job, VXG_I64, MOST_TASKS * DIGITS);
    if (!places)
        return vxg_job_status(job);
    self->all.places = places->write;
    self->count = sorted_count(&self->all);
    self->share = max_i64(divide_up(self->count, MOST_TASKS), LEAST_IN_A_TASK);
    int64_t tasks = divide_up(self->count, self->share);
    double part = 1 / (double)self->key_size;
    enter_part(job, whole, 0, 0);
    TRY(vxg_job_parallel(job, tasks, 0, survey, self));
    for (; self->descends && self->pass < (int)self->key_size; self->pass++) {
        if ((self->changes >> 8 * self->pass) % DIGITS == 0)
            continue;
        TRY(vxg_job_parallel(job, tasks, 0, count_digits, self));
        place_digits(self->all.places, tasks);
        enter_part(job, whole, self->pass * part, (self->pass + 1) * part);
        TRY(vxg_job_parallel(job, tasks, SORT_TILE * sizeof(int64_t), move_digits, self));
        self->copy = next_copy(self->copy);
    }
    return self->copy == IN_RESULT ? VXG_OK : vxg_job_parallel(job, tasks, 0, copy_to_result, self);
}

/* ---- On the device ---- */

/* With `values` VXG_ANY_TYPE, the kernel moves none. */
static void launch(vxg_job *job, const char *name, vxg_type keys, vxg_type values,
                   const sorting *all, int64_t number, int64_t blocks)
{
    vxg_kernel *kernel = vxg_job_kernel(job, sort_cu, name);
    vxg_define_type(kernel, "key", unsigned_type(keys));
    vxg_define_type(kernel, "value", values ? unsigned_type(values) : VXG_U8);
    vxg_define(kernel, "HAS_VALUES", values != VXG_ANY_TYPE);
    vxg_pass_struct(kernel, all, sizeof *all);
    vxg_pass_integer(kernel, number);
    vxg_launch(kernel, (int64_t[3]){blocks}, (int[3]){DIGITS}, 0);
}

static vxg_status sort_on_device(vxg_job *job, sorting *all, vxg_type keys, vxg_type values)
{
    int64_t blocks = min_i64(divide_up(all->room, SORT_TILE), MOST_BLOCKS);
    const vxg_view *books = vxg_job_scratch(job, VXG_I64, MOST_PASSES + DIGITS * (blocks + 1));
    if (!books)
        return vxg_job_status(job);
    all->copies = books->write;
    all->places = all->copies + MOST_PASSES;
    int passes = (int)vxg_type_size(keys);
    for (int pass = 0; pass < passes; pass++) {
        launch(job, "count_digits", keys, VXG_ANY_TYPE, all, pass, blocks);
        if (blocks > 1)
            launch(job, "place_digits", VXG_U8, VXG_ANY_TYPE, all, blocks, DIGITS);
        launch(job, "move_digits", keys, values, all, pass, blocks);
    }
    launch(job, "copy_to_result", keys, values, all, passes, blocks);
    return vxg_job_status(job);
}

/* ---- On either ---- */

/* Fills in the three copies of the keys, or of the values. */
static vxg_status find_copies(vxg_job *job, const char *name, const vxg_view *source,
                              const char *result_name, const vxg_view *result, int64_t room,
                              void **copies)
{
    TRY(check_view(result_name, result, TO_STORE | IN_MEMORY, room));
    TRY(source ? check_view(name, source, IN_MEMORY, room)
               : check_indices(result_name, result, room));
    if (source && source->type != result->type)
        return vxg_fail(VXG_ERROR_MISMATCH, "`%s` is %s, but `%s` is %s", name,
                        vxg_type_name(source->type), result_name, vxg_type_name(result->type));
    copies[IN_SOURCE] = memory_of(source);
    copies[IN_SPARE] = memory_of(vxg_job_scratch(job, result->type, max_i64(room, 1)));
    copies[IN_RESULT] = result->write;
    return vxg_job_status(job);
}

static vxg_status sort(vxg_job *job, stage whole, vxg_order order, const vxg_view *keys,
                       const vxg_view *values, const vxg_view *sorted_keys,
                       const vxg_view *sorted_values, const vxg_view *count)
{
    TRY(check_order(order));
    TRY(check_view("keys", keys, IN_MEMORY, 0));
    if (count)
        TRY(check_view("count", count, IN_MEMORY, 1));
    if (count && count->type != VXG_I64)
        return vxg_fail(VXG_ERROR_MISMATCH, "`count` is %s, not i64", vxg_type_name(count->type));
    sorting all = {
        .order = order_of(keys->type, order), .count = memory_of(count), .room = keys->samples};
    TRY(find_copies(job, "keys", keys, "sorted_keys", sorted_keys, all.room, all.keys));
    if (values || sorted_values)
        TRY(find_copies(job, "values", values, "sorted_values", sorted_values, all.room,
                        all.values));
    if (sorted_values == sorted_keys)
        return REFUSE("`sorted_keys` and `sorted_values` are one view");
    if (vxg_job_on_device(job))
        return sort_on_device(job, &all, keys->type,
                              sorted_values ? sorted_values->type : VXG_ANY_TYPE);
    host_sorting self = {.all = all,
                         .key_size = vxg_type_size(keys->type),
                         .value_size = sorted_values ? vxg_type_size(sorted_values->type) : 0};
    return sort_on_host(job, whole, &self);
}

vxg_status vxg_job_sort(vxg_job *job, vxg_order order, const vxg_view *keys, const vxg_view *values,
                        const vxg_view *sorted_keys, const vxg_view *sorted_values,
                        const vxg_view *count)
{
    stage whole;
    if (!algorithm_begin(job, __func__, &whole))
        return vxg_job_status(job);
    return algorithm_end(job, __func__, whole,
                         sort(job, whole, order, keys, values, sorted_keys, sorted_values, count));
}
