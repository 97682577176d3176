package dev.paddock.api;

import org.springframework.context.annotation.Configuration;
import org.springframework.context.annotation.Import;

/** Access control over REST. */
@Configuration(proxyBeanMethods = false)
@Import({AccessFilter.class, AccessController.class})
public class AccessRoutes {}
