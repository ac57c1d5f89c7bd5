#pragma once

#include "descent/data/files/byte_source.hpp"

namespace descent {

/// The source, decompressed if it is gzip. A cut or corrupt stream throws InputError.
std::unique_ptr<Lookahead> unpack(std::unique_ptr<ByteSource> source, const std::string& name);

}  // namespace descent
