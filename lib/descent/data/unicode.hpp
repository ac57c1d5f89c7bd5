#pragma once

#include <string>
#include <string_view>

// Unicode spells `é` as one character or as two, and programs differ in which they write. Text that
// is not UTF-8 comes back unchanged.
namespace descent {

/// NFC.
std::string composed(std::string_view text);
/// NFD.
std::string decomposed(std::string_view text);
/// The same for texts that differ only in letter case, in any alphabet, or in composition.
std::string case_folded(std::string_view text);

}  // namespace descent
