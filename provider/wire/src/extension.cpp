#include "wire/extension.hpp"

namespace orchard::wire::extension {

Verb readVerb(Reader& reader) {
    const auto verb = static_cast<Verb>(reader.int32());
    reader.bytes(8); // version, size of the reply
    return verb;
}

void writeVerb(Writer& writer, Verb verb) {
    writer.int32(static_cast<std::int32_t>(verb));
    writer.int32(1);
    writer.int32(0);
}

} // namespace orchard::wire::extension
