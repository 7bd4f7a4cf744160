#pragma once

#include <orchard/jms/exceptions.hpp>

namespace orchard::jndi {

/// Any error of the directory.
class ORCHARD_API NamingException : public jms::JMSException {
public:
    using JMSException::JMSException;
};

/// A file cannot be read or has a mistake, or a `${...}` in it has no value.
class ORCHARD_API ConfigurationException : public NamingException {
public:
    using NamingException::NamingException;
};

/// The subcontext to remove still holds names.
class ORCHARD_API ContextNotEmptyException : public NamingException {
public:
    using NamingException::NamingException;
};

/// The name is malformed.
class ORCHARD_API InvalidNameException : public NamingException {
public:
    using NamingException::NamingException;
};

/// The name is taken. InitialContext::rebind replaces a binding.
class ORCHARD_API NameAlreadyBoundException : public NamingException {
public:
    using NamingException::NamingException;
};

/// Nothing is bound to the name.
class ORCHARD_API NameNotFoundException : public NamingException {
public:
    using NamingException::NamingException;
};

/// A change to a context that is merged from two directories, or redirected.
class ORCHARD_API OperationNotSupportedException : public NamingException {
public:
    using NamingException::NamingException;
};

} // namespace orchard::jndi
