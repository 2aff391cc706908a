package io.dorislite.spring;

import io.dorislite.jdbc.DorisLiteDriver;
import io.dorislite.meta.DatabaseUrl;
import org.jspecify.annotations.Nullable;
import org.springframework.context.ApplicationContextInitializer;
import org.springframework.context.ConfigurableApplicationContext;
import org.springframework.core.env.ConfigurableEnvironment;
import org.springframework.core.env.PropertySource;

/** Gives {@code driver-class-name} a default for doris-lite's URLs. Spring Boot knows only the drivers in a list of its own. */
public final class DriverClassDefault implements ApplicationContextInitializer<ConfigurableApplicationContext> {
    @Override
    public void initialize(ConfigurableApplicationContext context) {
        ConfigurableEnvironment environment = context.getEnvironment();
        // The URL is read on demand, since a test may set it after this has run.
        environment.getPropertySources().addLast(new PropertySource<Object>(DatabaseUrl.PRODUCT) {
            @Override
            public @Nullable Object getProperty(String name) {
                return name.equals("spring.datasource.driver-class-name")
                                && environment
                                        .resolvePlaceholders("${spring.datasource.url:}")
                                        .startsWith(DatabaseUrl.PREFIX)
                        ? DorisLiteDriver.class.getName()
                        : null;
            }
        });
    }
}
