#include "wire/rfh2.hpp"

namespace orchard::wire {

void appendRfh2(std::string& out, std::string_view header, std::string_view folder) {
    Writer writer(out, ByteOrder::Big);
    const std::size_t start = writer.position();
    writer.bytes(header);
    if (!folder.empty()) {
        const std::size_t padded = folderSize(folder) - 4;
        writer.int32(static_cast<std::int32_t>(padded));
        writer.bytes(folder);
        writer.fill(padded - folder.size(), ' ');
        writer.patch(start + offsetof(Rfh2Header, length), writer.position() - start, ByteOrder::Big);
    }
}

Rfh2Writer::Rfh2Writer(std::string& out, ByteOrder order, const Rfh2Header& header)
    : writer_(out, order), start_(out.size()) {
    writer_.write(header);
    writer_.patch(start_ + offsetof(Rfh2Header, length), sizeof header, order);
}

void Rfh2Writer::beginFolder(std::string_view name) {
    folderStart_ = writer_.position();
    writer_.int32(0);
    writer_.buffer().append(1, '<').append(name).push_back('>');
}

void Rfh2Writer::endFolder(std::string_view name) {
    writer_.buffer().append("</").append(name).push_back('>');
    close();
}

void Rfh2Writer::addFolder(std::string_view text) {
    folderStart_ = writer_.position();
    writer_.counted(text);
    close();
}

void Rfh2Writer::close() {
    writer_.align(folderStart_, ' ');
    writer_.patch(folderStart_, writer_.position() - folderStart_ - 4, writer_.order());
    writer_.patch(start_ + offsetof(Rfh2Header, length), writer_.position() - start_, writer_.order());
}

} // namespace orchard::wire
