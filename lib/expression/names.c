/* What names mean in an expression: variables, then parameters, then inputs and built-in values. */
#include "expression/parser.h"

#include "expression/arithmetic.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

enum { MOST_COMPONENTS = 1 << 12 };

int find_input(word name)
{
    if (name.length == 1 && *name.start >= 'a' && *name.start <= 'z')
        return *name.start - 'a';
    bool is_numbered = name.length > 2 && name.length < 6 && strncmp(name.start, "in", 2) == 0 &&
                       strspn(name.start + 2, "0123456789") == name.length - 2;
    return is_numbered ? (int)strtol(name.start + 2, NULL, 10) : -1;
}

int find_parameter(const formula *of, word name)
{
    for (int i = 0; of->parameters && of->parameters[i].name; i++)
        if (word_is(name, of->parameters[i].name) && of->parameters[i].kind < VXG_TEXT)
            return i;
    return -1;
}

/* One step for each element, or for the current axis unless a subscript follows. */
static term parse_list(parser *self, instruction each, int count, bool follows_axis, bool repeats)
{
    bool is_one = follows_axis && self->axis >= 0 && parser_peek(self) != '[';
    term list = term_new(self, is_one ? 1 : count);
    for (int i = 0; i < list.count; i++) {
        each.element = repeats ? 0 : is_one ? self->axis : i;
        term_set(self, list, i, program_add(self->program, each));
    }
    return list;
}

static term parse_parameter(parser *self, int number)
{
    const vxg_parameter *parameter = &self->formula->parameters[number];
    int count = self->formula->value_counts[number];
    if (count == 0)
        return parser_fail(self, "the parameter %s is not set", parameter->name);
    instruction each = {.code = OP_PARAMETER, .source = self->use->number, .parameter = number};
    each.type = parameter->kind == VXG_REAL      ? VXG_F64
                : parameter->kind == VXG_INTEGER ? VXG_I64
                                                 : VXG_I32;
    if (parameter->flags & VXG_PER_AXIS)
        return parse_list(self, each, self->formula->output->dimension, true, count == 1);
    return parse_list(self, each, count, false, false);
}

/* What follows "a(": one offset along the current axis, or one for each axis. */
static void parse_offset(parser *self, int offset[VXG_AXES])
{
    int given[VXG_AXES] = {0}, count = 0;
    do
        given[count++] = parse_known_integer(self, "an offset", -WIDEST_OFFSET, WIDEST_OFFSET);
    while (count < VXG_AXES && parser_accept(self, ","));
    parser_expect(self, ")");
    if (count == 1 && self->axis >= 0)
        offset[self->axis] = given[0];
    else
        memcpy(offset, given, sizeof(int) * (size_t)self->formula->output->dimension);
}

static term parse_input(parser *self, word name, int input)
{
    const vxg_info *info = input < self->formula->input_count ? self->formula->inputs[input] : NULL;
    if (!info)
        return parser_fail(self, "%.*s stands for in%d, which is not connected", (int)name.length,
                           name.start, input);
    instruction neighbour = {.code = OP_GIVEN, .type = info->type};
    bool is_neighbour = parser_accept(self, "(");
    if (is_neighbour && (input != 0 || !self->is_stencil))
        return parser_fail(self, "only the first input has neighbours");
    if (is_neighbour)
        parse_offset(self, neighbour.offset);

    int64_t count = self->use->per_sample ? 1 : info->components;
    int first = 0;
    if (parser_accept(self, "[")) {
        int last = count > INT32_MAX ? INT32_MAX : (int)(count - 1);
        first = parse_known_integer(self, "a component", 0, last);
        parser_expect(self, "]");
        count = 1;
    }
    if (count > MOST_COMPONENTS)
        return parser_fail(self, "in%d has over %d components", input, MOST_COMPONENTS);

    term voxel = term_new(self, (int)count);
    for (int i = 0; i < voxel.count && !parser_failed(self); i++) {
        neighbour.element = first + i;
        int value = input == 0 && self->is_stencil
                        ? program_add(self->program, neighbour)
                        : self->use->input(self->use->data, input, first + i);
        term_set(self, voxel, i,
                 is_neighbour ? arithmetic_as_real(self->program, value, self->real) : value);
    }
    voxel.is_complex =
        self->formula->takes_complex && info->kind == VXG_KIND_COMPLEX && voxel.count == 2;
    return voxel;
}

static term limit(parser *self, vxg_type type, bool highest)
{
    program *into = self->program;
    double value = highest ? vxg_type_highest(type) : vxg_type_lowest(type);
    return term_of(self, program_convert(into, arithmetic_real(into, value), type));
}

static term parse_built_in(parser *self, word name)
{
    const formula *of = self->formula;
    const vxg_info *first = of->input_count && of->inputs[0] ? of->inputs[0] : of->output;
    int dimension = of->output->dimension;
    instruction each = {.type = VXG_I64, .source = self->use->number};

    if (word_is(name, "pi"))
        return term_of(self, arithmetic_real(self->program, M_PI));
    if (word_is(name, "inf") || word_is(name, "nan"))
        return term_of(self, arithmetic_real(self->program, *name.start == 'i' ? INFINITY : NAN));
    if (word_is(name, "pixel_lowest") || word_is(name, "pixel_highest"))
        return limit(self, first->type, word_is(name, "pixel_highest"));
    if (word_is(name, "output_lowest") || word_is(name, "output_highest"))
        return limit(self, of->output->type, word_is(name, "output_highest"));
    if (word_is(name, "dimension"))
        return term_of(self, arithmetic_integer(self->program, dimension));
    if (word_is(name, "components"))
        return term_of(self, arithmetic_integer(self->program, first->components));
    if (word_is(name, "axis") && self->axis >= 0)
        return term_of(self, arithmetic_integer(self->program, self->axis));

    if (word_is(name, "index") && self->is_stencil) {
        each.code = OP_INDEX;
    } else if (word_is(name, "size")) {
        each.code = OP_SIZE;
    } else if (word_is(name, "spacing")) {
        each.code = OP_SPACING;
        each.type = VXG_F64;
    } else {
        return parser_fail(self, "the name %.*s is unknown", (int)name.length, name.start);
    }
    return parse_list(self, each, dimension, true, false);
}

term parse_name(parser *self, word name)
{
    bool is_call = parser_peek(self) == '(';
    for (int i = self->variables.count - 1; i >= 0 && !is_call; i--) {
        const variable *named = &self->variables.items[i];
        if (named->name.length == name.length &&
            !strncmp(named->name.start, name.start, name.length))
            return named->value;
    }
    if (!is_call && find_parameter(self->formula, name) >= 0)
        return parse_parameter(self, find_parameter(self->formula, name));
    if (find_input(name) >= 0)
        return parse_input(self, name, find_input(name));
    return parser_accept(self, "(") ? parse_call(self, name) : parse_built_in(self, name);
}
