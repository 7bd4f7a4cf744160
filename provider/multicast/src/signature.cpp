#include "signature.hpp"

#include "multicast/seal.hpp"

#include <openssl/err.h>

namespace orchard::multicast {
namespace {

void requireSigning(bool succeeded) {
    if (!succeeded) {
        throw std::runtime_error("the system cannot do Ed25519, which multicast needs where authority is in force");
    }
}

const unsigned char* octets(std::string_view bytes) {
    return reinterpret_cast<const unsigned char*>(bytes.data());
}

} // namespace

SignatureKey::SignatureKey(std::string_view key, Use use)
    : key_((use == Use::Signing ? EVP_PKEY_new_raw_private_key : EVP_PKEY_new_raw_public_key)(EVP_PKEY_ED25519, nullptr,
                                                                                              octets(key), key.size()),
           EVP_PKEY_free) {
    requireSigning(key_ && context_);
}

std::string SignatureKey::verifyingKey() const {
    std::string key(32, '\0');
    std::size_t size = key.size();
    requireSigning(EVP_PKEY_get_raw_public_key(key_.get(), reinterpret_cast<unsigned char*>(key.data()), &size) == 1);
    return key;
}

void SignatureKey::sign(std::string& bytes) {
    std::array<unsigned char, signatureSize> signature{};
    std::size_t size = signature.size();
    requireSigning(EVP_MD_CTX_reset(context_.get()) == 1 &&
                   EVP_DigestSignInit(context_.get(), nullptr, nullptr, nullptr, key_.get()) == 1 &&
                   EVP_DigestSign(context_.get(), signature.data(), &size, octets(bytes), bytes.size()) == 1);
    bytes.append(signature.begin(), signature.end());
}

bool SignatureKey::verifies(std::string_view bytes) {
    if (bytes.size() < signatureSize) {
        return false;
    }
    const std::size_t length = bytes.size() - signatureSize;
    requireSigning(EVP_MD_CTX_reset(context_.get()) == 1 &&
                   EVP_DigestVerifyInit(context_.get(), nullptr, nullptr, nullptr, key_.get()) == 1);
    if (EVP_DigestVerify(context_.get(), octets(bytes) + length, signatureSize, octets(bytes), length) == 1) {
        return true;
    }
    ERR_clear_error(); // TLS on this thread would otherwise report OpenSSL's queued error.
    return false;
}

} // namespace orchard::multicast
