// What the generated assertions about a call of VXG_CALLED use. It follows the kernel's text, whose
// macros may have any name, so every name here has the prefix.
template <class vxg_A> const vxg_A &vxg_example();

template <class... vxg_A>
constexpr auto vxg_tries(int) -> decltype(VXG_CALLED(vxg_example<vxg_A>()...), true)
{
    return true;
}
template <class... vxg_A> constexpr bool vxg_tries(long)
{
    return false;
}
template <class... vxg_A> constexpr bool vxg_accepts = vxg_tries<vxg_A...>(0);

// Stand-ins for an argument. Only a deduced parameter takes the last.
struct vxg_anything {
    template <class vxg_A> operator vxg_A() const;
};
template <int vxg_bit> struct vxg_too_narrow {
    template <class vxg_A, vxg_only_if<(int64_t)(vxg_A)(1ll << vxg_bit) != 1ll << vxg_bit> = 0>
    operator vxg_A() const;
};
struct vxg_unconvertible {
};
