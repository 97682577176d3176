package dev.paddock.api;

import dev.paddock.error.ErrorCode;
import dev.paddock.error.PaddockException;
import jakarta.servlet.http.HttpServletRequest;
import jakarta.servlet.http.HttpServletResponse;
import org.springframework.web.servlet.HandlerInterceptor;
import org.springframework.web.servlet.config.annotation.InterceptorRegistry;
import org.springframework.web.servlet.config.annotation.WebMvcConfigurer;

/** Refuses a semicolon in a path. Spring drops what follows one, so deleting {@code a;old} would delete {@code a}. */
final class PlainPaths implements WebMvcConfigurer, HandlerInterceptor {
    @Override
    public void addInterceptors(InterceptorRegistry registry) {
        registry.addInterceptor(this);
    }

    @Override
    public boolean preHandle(HttpServletRequest request, HttpServletResponse reply, Object handler) {
        if (request.getRequestURI().contains(";")) {
            throw new PaddockException(
                    ErrorCode.BAD_REQUEST,
                    "The path %s has a semicolon.".formatted(request.getRequestURI()),
                    "No name has one, and a query begins with '?'.");
        }
        return true;
    }
}
