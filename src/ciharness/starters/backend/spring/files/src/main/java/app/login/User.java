package app.login;

public record User(long id, String username, String role) {}
