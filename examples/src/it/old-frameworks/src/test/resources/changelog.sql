--liquibase formatted sql
--changeset test:notes
CREATE TABLE notes (id INT PRIMARY KEY);
