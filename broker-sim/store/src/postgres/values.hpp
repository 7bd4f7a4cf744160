#pragma once

#include <wire/bytes.hpp>

#include <memory>

#include <endian.h>
#include <libpq-fe.h>

/// What goes to the server and comes from it, in its binary forms.
namespace orchard::store::postgres {

/// A bigint[] of std::int64_t, or a bytea[] of std::string_view.
template <class Element>
class Array {
public:
    Array() { clear(); }

    void add(Element element) {
        wire::Writer writer(bytes_, wire::ByteOrder::Big);
        if constexpr (isNumeric) {
            writer.int32(sizeof element);
            writer.int64(element);
        } else {
            writer.counted(element);
        }
        writer.patch(countAt, ++count_, wire::ByteOrder::Big);
    }
    void clear() {
        constexpr int dimensions = 1, hasNulls = 0, type = isNumeric ? 20 : 17, firstIndex = 1;
        bytes_.clear();
        count_ = 0;
        for (const int word : {dimensions, hasNulls, type, 0, firstIndex}) {
            wire::Writer(bytes_, wire::ByteOrder::Big).int32(word);
        }
    }
    bool empty() const { return count_ == 0; }
    std::string_view bytes() const { return bytes_; }

private:
    static constexpr bool isNumeric = std::is_same_v<Element, std::int64_t>;
    static constexpr std::size_t countAt = 12;

    std::string bytes_;
    std::size_t count_ = 0;
};
using Numbers = Array<std::int64_t>;
using Strings = Array<std::string_view>;

/// A bigint, a bytea or text, or an array. It owns only a number.
class Parameter {
public:
    Parameter(std::int64_t number) : number_(static_cast<std::int64_t>(htobe64(static_cast<std::uint64_t>(number)))) {}
    // libpq takes a null pointer for NULL.
    Parameter(std::string_view bytes) : bytes_(bytes.empty() ? "" : bytes) {}
    Parameter(const std::string& bytes) : bytes_(bytes) {}
    template <class Element>
    Parameter(const Array<Element>& array) : bytes_(array.bytes()) {}

    std::string_view bytes() const {
        return bytes_.value_or(std::string_view(reinterpret_cast<const char*>(&number_), sizeof number_));
    }

private:
    std::int64_t number_ = 0;
    std::optional<std::string_view> bytes_;
};

/// What one statement gave. NULL reads as 0, false or empty.
class Result {
public:
    explicit Result(PGresult* result = nullptr) : result_(result, PQclear) {}

    PGresult* get() const { return result_.get(); }
    int size() const { return PQntuples(get()); }
    std::string_view bytes(int row, int column) const {
        return row < size() ? std::string_view(PQgetvalue(get(), row, column),
                                               static_cast<std::size_t>(PQgetlength(get(), row, column)))
                            : std::string_view();
    }
    /// Of a bigint, or of a narrower column that is not negative.
    std::int64_t integer(int row, int column) const {
        std::uint64_t value = 0;
        for (const char byte : bytes(row, column)) {
            value = value << 8U | static_cast<unsigned char>(byte);
        }
        return static_cast<std::int64_t>(value);
    }
    bool isTrue(int row, int column) const { return integer(row, column) != 0; }

private:
    std::unique_ptr<PGresult, decltype(&PQclear)> result_;
};

} // namespace orchard::store::postgres
