"""The browser experiment that collects human vectors, and the files that it saves."""
