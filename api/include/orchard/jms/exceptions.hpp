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

/// Declares an exception that differs from its base in name only.
#define ORCHARD_EXCEPTION(Name, Base)                                                                                  \
    class ORCHARD_API Name : public Base {                                                                             \
    public:                                                                                                            \
        using Base::Base;                                                                                              \
    }

ORCHARD_EXCEPTION(IllegalStateException, JMSException);
ORCHARD_EXCEPTION(InvalidClientIDException, JMSException);
ORCHARD_EXCEPTION(InvalidDestinationException, JMSException);
ORCHARD_EXCEPTION(InvalidSelectorException, JMSException);
ORCHARD_EXCEPTION(JMSSecurityException, JMSException);
ORCHARD_EXCEPTION(MessageEOFException, JMSException);
ORCHARD_EXCEPTION(MessageFormatException, JMSException);
ORCHARD_EXCEPTION(MessageNotReadableException, JMSException);
ORCHARD_EXCEPTION(MessageNotWriteableException, JMSException);
ORCHARD_EXCEPTION(ResourceAllocationException, JMSException);
ORCHARD_EXCEPTION(TransactionInProgressException, JMSException);
ORCHARD_EXCEPTION(TransactionRolledBackException, JMSException);

// In Java these belong to the language.
ORCHARD_EXCEPTION(IllegalArgumentException, JMSException);
ORCHARD_EXCEPTION(IndexOutOfBoundsException, JMSException);
ORCHARD_EXCEPTION(NullPointerException, JMSException);
ORCHARD_EXCEPTION(NumberFormatException, IllegalArgumentException);
ORCHARD_EXCEPTION(UnsupportedOperationException, JMSException);

} // namespace orchard::jms
