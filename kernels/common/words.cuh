// Moves the samples of N whole words through a port. Where nothing is fused into that, the words
// are never taken apart.

template <class Port> constexpr bool is_plain = false;
template <class T> constexpr bool is_plain<vxg_input_port<T, vxg_plain_load<T, true>>> = true;
template <class T> constexpr bool is_plain<vxg_output_port<T, vxg_plain_store<T, true>>> = true;

template <int N, class Input, class Word>
VXG_INLINE void load_words(const Input &in, int64_t at, Word *words)
{
    if constexpr (is_plain<Input>) {
        vxg_read<N, true>((const Word *)(in.program.image0 + at), words);
    } else {
        typename Input::type samples[N * sizeof(Word) / sizeof(typename Input::type)];
        in.template load<sizeof samples / sizeof *samples>(at, samples);
        memcpy(words, samples, sizeof samples);
    }
}

template <int N, class Output, class Word>
VXG_INLINE void store_words(const Output &out, int64_t at, const Word *words)
{
    if constexpr (is_plain<Output>) {
        vxg_write<N, true>((Word *)(out.program.result + at), words);
    } else {
        typename Output::type samples[N * sizeof(Word) / sizeof(typename Output::type)];
        memcpy(samples, words, sizeof samples);
        out.template store<sizeof samples / sizeof *samples>(at, samples);
    }
}
