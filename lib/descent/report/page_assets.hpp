#pragma once

#include <string_view>

// The files of assets/, which the build embeds.
namespace descent {

std::string_view page_style();
std::string_view page_script();

}  // namespace descent
