name: openssl
description: OpenSSL is a TLS and cryptography library; the harness prints an input's certificate and verifies it.
domain: network
language: c
source:
  debian: openssl_3.0.20.orig.tar.gz
  url: https://github.com/openssl/openssl/releases/download/openssl-3.0.20/openssl-3.0.20.tar.gz
  sha256: c80a01dfc70ece4dc21168932c37739042d404d46ccc81a5986dd75314ecda6f
packages: [perl]
build: |
  # Its assembly would make coverage differ between processors. No input reaches the rest of these.
  without=$(printf 'no-%s ' asm shared module dso engine legacy tests threads async sock ui-console autoload-config \
    aria bf blake2 camellia cast chacha cmac cmp cms comp des ec2m idea md4 mdc2 ocb poly1305 rc2 rc4 rmd160 scrypt seed \
    siphash siv sm2 sm3 sm4 srp ts whirlpool)
  perl Configure linux-generic64 $without --with-rand-seed=getrandom -w
  make build_generated
  make libcrypto.a
  names="-DFuzzerInitialize=LLVMFuzzerInitialize -DFuzzerTestOneInput=LLVMFuzzerTestOneInput"
  $CC $CFLAGS -w -Iinclude $names fuzz/x509.c fuzz/fuzz_rand.c libcrypto.a $LIB_FUZZING_ENGINE -o "$OUT/harness"
  python3 "$SRC/certificates.py" "$OUT/harness_seed_corpus"
  # Any branch that a sample takes would be lost as a task.
  rm -r test apps demos doc
harness: harness
harnessFiles: [fuzz/x509.c, fuzz/fuzz_rand.c]
inputFormat: >-
  An X.509 certificate in DER, which is printed with its key and extensions. A second certificate and a CRL may follow, and
  then the first is verified with the second as its trust anchor; no error stops that, and dates are not checked. An OCSP
  response may come last, and is verified too.
dictionary: x509.dict
crash:
  # Its hash tables call their functions through a pointer of another type, for the seeds too.
  disabledChecks: [function]
