#pragma once

#include <orchard/jms/export.hpp>

#include <exception>
#include <memory>
#include <stdexcept>
#include <string>

namespace orchard::jms {

/// The root of every error that Orchard throws. what() says what failed, on which object, and what to change.
class ORCHARD_API JMSException : public std::runtime_error {
public:
    explicit JMSException(const std::string& description, int reason = 0, std::exception_ptr cause = {},
                          std::string errorCode = {});

    /// The MQ reason code, such as 2035; 0 for an error that has none.
    int reason() const noexcept { return reason_; }
    /// The provider's name for the error, else the reason code in digits; empty if there is neither.
    std::string getErrorCode() const;
    /// The error that led to this one, or null.
    std::exception_ptr getLinkedException() const noexcept { return cause_; }

private:
    int reason_;
    std::exception_ptr cause_;
    std::shared_ptr<const std::string> errorCode_; // Shared, so that copying an exception cannot throw.
};

/// A call at the wrong time: on a closed object, in the wrong session mode, or from a callback that it would wait for.
class ORCHARD_API IllegalStateException : public JMSException {
public:
    using JMSException::JMSException;
};

/// The client id is malformed, or in use in this process.
class ORCHARD_API InvalidClientIDException : public JMSException {
public:
    using JMSException::JMSException;
};

/// The destination or subscription does not exist, or its name is malformed.
class ORCHARD_API InvalidDestinationException : public JMSException {
public:
    using JMSException::JMSException;
};

/// The selector is malformed, or past a limit.
class ORCHARD_API InvalidSelectorException : public JMSException {
public:
    using JMSException::JMSException;
};

/// The login failed, or the user lacks an authority.
class ORCHARD_API JMSSecurityException : public JMSException {
public:
    using JMSException::JMSException;
};

/// A read went past the end of a BytesMessage or StreamMessage.
class ORCHARD_API MessageEOFException : public JMSException {
public:
    using JMSException::JMSException;
};

/// A body or value cannot be had as the type that was asked for, or cannot be sent.
class ORCHARD_API MessageFormatException : public JMSException {
public:
    using JMSException::JMSException;
};

/// The body is write-only until reset().
class ORCHARD_API MessageNotReadableException : public JMSException {
public:
    using JMSException::JMSException;
};

/// The body is read-only until clearBody(), or the properties until clearProperties().
class ORCHARD_API MessageNotWriteableException : public JMSException {
public:
    using JMSException::JMSException;
};

/// Something ran out, here or at the broker.
class ORCHARD_API ResourceAllocationException : public JMSException {
public:
    using JMSException::JMSException;
};

/// JMS throws it within a distributed transaction. Orchard has none, and so never does.
class ORCHARD_API TransactionInProgressException : public JMSException {
public:
    using JMSException::JMSException;
};

/// The transaction was rolled back instead of committed. None of it took effect.
class ORCHARD_API TransactionRolledBackException : public JMSException {
public:
    using JMSException::JMSException;
};

/// An argument is wrong. In Java this one and those below belong to the language.
class ORCHARD_API IllegalArgumentException : public JMSException {
public:
    using JMSException::JMSException;
};

/// An offset or length lies outside its buffer.
class ORCHARD_API IndexOutOfBoundsException : public JMSException {
public:
    using JMSException::JMSException;
};

/// A null value was read as a float, double or char, or written to a BytesMessage.
class ORCHARD_API NullPointerException : public JMSException {
public:
    using JMSException::JMSException;
};

/// A text that is no number, or a null value, was read as a number.
class ORCHARD_API NumberFormatException : public IllegalArgumentException {
public:
    using IllegalArgumentException::IllegalArgumentException;
};

/// The object or its provider cannot do that.
class ORCHARD_API UnsupportedOperationException : public JMSException {
public:
    using JMSException::JMSException;
};

} // namespace orchard::jms
