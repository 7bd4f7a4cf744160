#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace orchard::jndi {

/// A value with its `${NAME}`, `${NAME:-default}` and `${file:PATH}` parts. `$${` stands for a plain `${`.
class Expression {
public:
    /// Relative paths start at `folder`. Throws IllegalArgumentException, whose text does not show the value.
    Expression(std::string_view text, const std::string& folder);

    /// A `${...}` that gave empty or blank text, and was not written as `${NAME:-}` to allow that.
    struct EmptySubstitution {
        /// Where it stands in the value.
        std::size_t offset;
        /// Such as `the environment variable MQ_CA is empty`.
        std::string cause;
        /// How to write it, if it is meant.
        std::string remedy;
    };
    struct Value {
        std::string text;
        std::vector<EmptySubstitution> emptySubstitutions;
    };

    /// Reads the environment and the files now. Throws JMSException.
    Value evaluate() const;
    bool isConstant() const;
    bool readsFile() const;
    /// The expression as text, with absolute paths, so that it means the same in any file.
    std::string text() const;

    /// Escapes each `${`, so that the text reads back unchanged.
    static std::string escaped(std::string_view plain);

    struct Part {
        enum class Kind { Plain, Variable, VariableOrDefault, File };
        Kind kind;
        /// The plain text, the variable's name, or the folder of a relative path.
        std::string text;
        /// The default or the path.
        std::vector<Part> argument;
    };

private:
    std::vector<Part> parts_;
};

} // namespace orchard::jndi
