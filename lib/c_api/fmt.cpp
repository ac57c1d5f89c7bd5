// The part of fmt that is otherwise in its shared library, which the C API must do without.
#include <fmt/format-inl.h>

template char fmt::detail::decimal_point_impl(locale_ref);
template auto fmt::detail::thousands_sep_impl(locale_ref) -> thousands_sep_result<char>;
