package com.fasterxml.jackson.databind.cfg;

// Stands for the class that this project's Maven build writes from its pom.
public final class PackageVersion implements com.fasterxml.jackson.core.Versioned {
  public static final com.fasterxml.jackson.core.Version VERSION =
      new com.fasterxml.jackson.core.Version(2, 14, 0, null, "com.fasterxml.jackson.core", "jackson-databind");

  public com.fasterxml.jackson.core.Version version() {
    return VERSION;
  }
}
