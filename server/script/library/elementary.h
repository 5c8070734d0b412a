// Powers, logarithms and the inverse tangent from + - * / and sqrt alone: libm's differ from one
// machine to the next. Special cases are as in C.
#pragma once

double elementary_pow(double base, double exponent);
double elementary_exp(double x);
double elementary_log(double x);
double elementary_log_in_base(double x, double base);
double elementary_atan2(double y, double x);
