# A connection that stays open, and can be left running a statement.
package Hashrel::Session;

use strict;
use warnings FATAL => 'all';

use IPC::Run;
use PostgreSQL::Test::Utils;

my $end_mark = 'end of output';

sub new
{
	my ($class, $node, $database) = @_;
	my $self = bless { input => '', output => '' }, $class;

	$self->{psql} = IPC::Run::start(
		[ 'psql', '-XAtq', '-d', $node->connstr($database // 'postgres') ],
		'<', \$self->{input}, '>', \$self->{output}, '2>&1',
		$self->{timer} = IPC::Run::timeout($PostgreSQL::Test::Utils::timeout_default));
	$self->{pid} = $self->query('SELECT pg_backend_pid()');
	return $self;
}

sub pid { return $_[0]->{pid}; }

# Send statements without waiting for them.
sub start
{
	my ($self, $sql) = @_;

	$self->{timer}->start;
	$self->{output} = '';
	$self->{input} .= "$sql;\n\\echo $end_mark\n";
	$self->{psql}->pump_nb while length $self->{input};
	return;
}

# The rows and messages so far.
sub output
{
	my ($self) = @_;

	$self->{psql}->pump_nb if $self->{psql}->pumpable;
	return $self->{output};
}

sub is_busy
{
	my ($self) = @_;

	return $self->output !~ /$end_mark\n/ && $self->{psql}->pumpable;
}

# Wait for the statements, and return their rows and messages.
sub finish
{
	my ($self) = @_;

	$self->{psql}->pump
	  while $self->{output} !~ /$end_mark\n/ && $self->{psql}->pumpable;
	return $self->{output} =~ s/\n?$end_mark\n//r;
}

sub attempt
{
	my ($self, $sql) = @_;

	$self->start($sql);
	return $self->finish;
}

# As attempt(), but any trouble ends the test.
sub query
{
	my ($self, $sql) = @_;
	my $output = $self->attempt($sql);

	die "$sql\n$output" if $output =~ /\b(WARNING|ERROR|FATAL|error): /;
	return $output;
}

sub quit
{
	my ($self) = @_;

	$self->{timer}->start;
	$self->{input} .= "\\q\n" if $self->{psql}->pumpable;
	$self->{psql}->finish;
	return;
}

1;
