#pragma once

#include <orchard/jms/exceptions.hpp>

namespace orchard::jndi {

/// Any error of the directory.
class ORCHARD_API NamingException : public jms::JMSException {
public:
    using JMSException::JMSException;
};

/// A file cannot be read or has a mistake, or a `${...}` in it has no value.
ORCHARD_EXCEPTION(ConfigurationException, NamingException);
ORCHARD_EXCEPTION(ContextNotEmptyException, NamingException);
ORCHARD_EXCEPTION(InvalidNameException, NamingException);
ORCHARD_EXCEPTION(NameAlreadyBoundException, NamingException);
ORCHARD_EXCEPTION(NameNotFoundException, NamingException);
/// A change to a context that is merged from two directories, or redirected.
ORCHARD_EXCEPTION(OperationNotSupportedException, NamingException);

} // namespace orchard::jndi
