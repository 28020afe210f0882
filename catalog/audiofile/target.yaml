name: audiofile
description: The Audio File Library reads and writes sound files; the harness decodes an input to 16-bit stereo.
domain: audio
language: cpp
source:
  debian: audiofile_0.3.6.orig.tar.gz
  sha256: cdc60df19ab08bfe55344395739bb08f50fc15c92da3962fac334d3bff116965
build: |
  cd libaudiofile
  # These are all that the library takes from configure.
  printf '#define %s\n' 'ENABLE_FLAC 0' 'HAVE_UNISTD_H 1' > config.h
  objects=$(ls *.c *.cpp alac/*.c alac/*.cpp modules/*.cpp | sed -E '/UT_/d; s/\.c(pp)?$/.o/')
  # It shifts negative samples, which only C++20 defines. One of its assertions fails on a merely malformed header.
  make -f /dev/null CC="$CC" CXX="$CXX" CPPFLAGS="-I. -w -DNDEBUG" CFLAGS="$CFLAGS" CXXFLAGS="$CXXFLAGS -std=gnu++20" $objects
  $CXX $CXXFLAGS -Wall -Wextra -Werror -I. "$SRC/harness.cpp" $objects $LIB_FUZZING_ENGINE -o "$OUT/harness"
  python3 "$SRC/seeds.py" "$OUT/harness_seed_corpus"
harness: harness
inputFormat: >-
  A sound file in WAVE, AIFF, AIFF-C, NeXT/Sun, IRCAM, AVR, IFF/8SVX, SampleVision, Creative Voice, NIST SPHERE or CAF
  format. Samples may be integers, floats, G.711, IMA ADPCM, MS ADPCM or ALAC; FLAC is not built in. If the header is
  valid and gives 1 to 8 channels, the first 4,096 frames are decoded, 256 at a time, and converted to two channels of
  16-bit integers.
dictionary: audio.dict
crash:
  fixes:
    - debian: bookworm/03_CVE-2015-7747.patch
      sha256: bcfc180708d089b5abe0ae1439809b5a4306a08917b0212c3d135e5ec56711f2
    - debian: bookworm/04_clamp-index-values-to-fix-index-overflow-in-IMA.cpp.patch
      sha256: 540c517828d5573ba7bc3fd9b3811f39f4ea0132011d348d22bdfc545e865a8e
    - debian: bookworm/05_Always-check-the-number-of-coefficients.patch
      sha256: 1b55abeb867d66b7d3b7c34585e77e6d3656c6317b582c99f3280d37523c7718
    - debian: bookworm/06_Check-for-multiplication-overflow-in-MSADPCM-decodeSam.patch
      sha256: 7a464eb7521ae8deb67516309bb396caa93135dc62fbad7351e67923b1766423
    - debian: bookworm/09_Actually-fail-when-error-occurs-in-parseFormat.patch
      sha256: 48deaaa07bfade35208edb9e22b4fe78f91470012414ddb26cd68f684c95e33d
    - debian: bookworm/10_Check-for-division-by-zero-in-BlockCodec-runPull.patch
      sha256: f31d51ebd8f8e0bd076cd1bce34b210c4dbbd959ca9b87693ad86a6399c492a3
    - debian: bookworm/11_CVE-2018-13440.patch
      sha256: 9898ba3b84b5ed5e9279b355fe6bfa35bca1558c2923a3127c7b8cdc18e25389
    - debian: bookworm/12_CVE-2018-17095.patch
      sha256: a08ea974b13224eb659323cf215fe458a61848a4da210dfc480e7ff89082ad6d
