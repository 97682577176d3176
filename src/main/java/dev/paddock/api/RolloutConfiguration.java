package dev.paddock.api;

import org.springframework.context.annotation.Configuration;
import org.springframework.context.annotation.Import;

/** The routes that steer traffic and show it. */
@Configuration(proxyBeanMethods = false)
@Import({RolloutController.class, MonitorController.class, RequestIds.class})
public class RolloutConfiguration {}
