#pragma once

#include <openssl/evp.h>

#include <memory>
#include <string>

namespace orchard::multicast {

/// One half of an Ed25519 pair. Failures of OpenSSL throw std::runtime_error.
class SignatureKey {
public:
    enum class Use { Signing, Verifying };

    /// Of 32 bytes.
    SignatureKey(std::string_view key, Use use);

    std::string verifyingKey() const;
    /// Appends the signature of all that is there.
    void sign(std::string& bytes);
    /// Whether they end in a signature of the rest.
    bool verifies(std::string_view bytes);

private:
    std::unique_ptr<EVP_PKEY, decltype(&EVP_PKEY_free)> key_;
    std::unique_ptr<EVP_MD_CTX, decltype(&EVP_MD_CTX_free)> context_{EVP_MD_CTX_new(), EVP_MD_CTX_free};
};

} // namespace orchard::multicast
